import { describe, expect, it } from "vitest";
import { isBranchName } from "@/server/contract/deliver";
import { parseContract } from "@/server/contract/parse";
import { reverts } from "./reverts";
import { asPlainText, defused, fitted } from "./words";

describe("text for a forge", () => {
  it.each([
    ["ping @maintainer and @org/team", /@\w/],
    ["Fixes #12, closes org/shop#3, see !4 and &5", /[#!&]\d/],
    ["Resolves GH-12 and SHOP-7", /-\d/],
    ["Closes https://forge.example/org/shop/issues/1 www.example.test", /:\/\/|www\./],
    ["&#64;maintainer &commat;all", /&#|&\w+;/],
    ["Done.\n/merge\n  /approve", /^\s*\//m],
  ])("reads as before, and does nothing: %s", (text, live) => {
    expect(defused(text)).not.toMatch(live);
    expect(defused(text).replaceAll("\u200b", "")).toBe(text);
  });

  it("leaves paths and headings alone", () => {
    expect(defused("## CHANGED\n\n- modified `src/a.ts`")).toBe("## CHANGED\n\n- modified `src/a.ts`");
  });

  it("shows HTML, links and headings literally", () => {
    expect(asPlainText("# <img src=x> [a](b)\n    `code`")).toBe("\\# \\<img src=x\\> \\[a\\](b)  \n\\`code\\`");
  });

  it("is cut between lines, and keeps its end", () => {
    const body = fitted("- `one line`\n".repeat(100), "THE END", 300);
    expect(body.length).toBeLessThanOrEqual(300);
    expect(body).toMatch(/^(- `one line`\n)+\nThe rest is cut.*\n\nTHE END\n$/);
  });
});

it.each([
  ["This reverts commit ABCDEF1234.", true],
  ["This reverts commit 1234567, reversing", true],
  ["This reverts merge request !7", true],
  ["Reverts Org/Shop#7", true],
  ["Reverts other/shop#7", false],
  ["This reverts commit abcdef9999.", false],
  ["Follows abcdef1234", false],
])("knows whether a delivery is reverted by: %s", (message, expected) => {
  const delivery = {
    end: { kind: "merged", commit: "abcdef12345678" },
    pushed: { commit: "12345678" },
    pull: { number: 7 },
  };
  expect(reverts(message, delivery, "org/shop")).toBe(expected);
});

describe("deliver", () => {
  const parse = (deliver) => parseContract(`objective: Do it.\ndeliver: ${deliver}\n`);

  it("is a word or a mapping, in any letter case", () => {
    expect(parse("Pull_Request").contract.deliver).toEqual(parse("{ rounds: 3 }").contract.deliver);
  });

  it.each([
    ["email", /"email" is unknown/],
    ["{ to: patch, merge: true }", /"merge" means nothing for a patch/],
    ["{ target: a..b }", /not a branch's name/],
    ["{ rounds: 11 }", /from 0 to 10/],
    ["{ on_conflikt: agent }", /on_conflict/],
  ])("refuses %s with its line", (written, message) => {
    expect(parse(written).problems).toMatchObject([{ line: 2, message: expect.stringMatching(message) }]);
  });

  it("takes the names that git does", () => {
    expect(["main", "release/1.2", "é"].every(isBranchName)).toBe(true);
    expect(["", "-f", "a b", "a:b", "x.lock", "a/.b", "a/", "HEAD", "refs/tags/v1", "a*"].some(isBranchName)).toBe(
      false,
    );
  });
});
