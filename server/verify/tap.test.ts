import { spawnSync } from "node:child_process";
import fc from "fast-check";
import { expect, it } from "vitest";
import { folderWith } from "@/server/machine/testing/folders";
import { MAX_TAP_BYTES, TapReader } from "./tap";

function read(...chunks) {
  const reader = new TapReader();
  for (const chunk of chunks) reader.write(Buffer.from(chunk));
  return reader.end();
}

it("counts node's tests and not its suites", () => {
  const cwd = folderWith({
    "a.test.mjs": `import { describe, it } from "node:test";
      describe("outer", () => {
        it("passes", () => {});
        describe("inner", () => { it("fails", () => { throw new Error("boom"); }); it.skip("skipped"); it.todo("later"); });
        describe("empty", () => {});
      });
      it("parent", async (t) => { await t.test("child", () => {}); throw new Error("after its children"); });`,
  });
  const report = read(spawnSync(process.execPath, ["--test", "--test-reporter=tap"], { cwd }).stdout);
  expect(report).toMatchObject({ tests: { passed: 2, failed: 2, skipped: 2 }, fault: undefined });
  expect(report.failures.map(({ message }) => message)).toEqual(["boom", "after its children"]);
});

it("reads test points and never the summary", () => {
  expect(read("> pkg test\nTAP version 13\r\nok 1 a\r\n1..1\r\n# pass 99").tests).toEqual({
    passed: 1,
    failed: 0,
    skipped: 0,
  });
});

it.each([
  ["ok 1 a\n", "has no plan"],
  ["1..3\nok 1 a\n", "planned 3 tests and has 1"],
  ["1..2\nok 1 a\nBail out! no database\n", "bailed out"],
])("finds the fault in %j", (text, fault) => {
  expect(read(text).fault).toContain(fault);
});

it("stops reading past its limit", () => {
  expect(read("1..1\nok 1\n", Buffer.alloc(MAX_TAP_BYTES)).fault).toContain("over the limit");
});

it("gives the same counts however the stream is cut", () => {
  const points = fc.array(fc.constantFrom("passed", "failed", "skipped"), { minLength: 1 });
  const line = (kind, index) =>
    `${kind === "failed" ? "not ok" : "ok"} ${index + 1} - é😀${kind === "skipped" ? " # SKIP" : ""}\n`;
  const property = fc.property(points, fc.nat(), (kinds, cut) => {
    const bytes = Buffer.from(`${kinds.map(line).join("")}1..${kinds.length}\n`);
    const count = (kind) => kinds.filter((each) => each === kind).length;
    const report = read(bytes.subarray(0, cut % bytes.length), bytes.subarray(cut % bytes.length));
    expect(report).toMatchObject({
      fault: undefined,
      tests: { passed: count("passed"), failed: count("failed"), skipped: count("skipped") },
    });
  });
  fc.assert(property, { seed: 7 });
});
