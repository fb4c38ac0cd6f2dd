import { expect, it } from "vitest";
import { parseDocument } from "./document";
import { parseSkill, problemOfBundle } from "./skill";

const CLEAN = "---\nname: release\ndescription: Cut a release.\n---\nStamp it.\n";

it.each([
  ["a BOM and CRLF", `\ufeff${CLEAN.replaceAll("\n", "\r\n")}`],
  ["blank lines first", `\n\n${CLEAN}`],
  ["no-break spaces", CLEAN.replaceAll(": ", ":\u00a0")],
])("reads a SKILL.md with %s like the clean one", (_, text) => {
  expect(parseSkill(text)).toMatchObject({
    skill: { name: "release", description: "Cut a release.", body: "Stamp it." },
    flaws: [],
  });
});

it("takes an unquoted colon in a description", () => {
  expect(parseSkill(CLEAN.replace("Cut a", "Use when: a"))).toMatchObject({
    skill: { description: "Use when: a release." },
  });
});

it.each([["../up"], ["/root"], ["a//b"], ["skill.md"], ["a", "A"], ["a", "a/b"]])(
  "refuses to bundle %s",
  (...paths) => {
    const files = paths.map((path) => ({ path, base64: "", executable: false }));
    expect(problemOfBundle(CLEAN, files)).toMatch(/must be a plain path|clashes/);
  },
);

it("takes no unknown status of a document for current", () => {
  expect(parseDocument("---\nstatus: rejected\n---\nText.", { name: "a" })).toMatchObject({ ok: false });
});
