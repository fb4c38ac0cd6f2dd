import fc from "fast-check";
import { Parser } from "tap-parser";
import { expect, it } from "vitest";
import { compareTests } from "./compare";
import { MAX_REPORT_BYTES, readTap } from "./read";
import { listed } from "./testing/runs";

const read = (text) => readTap(Buffer.from(text));

it("reads test points and never the summary or a failure's text", () => {
  const report = read("> pkg test\nTAP version 13\nnot ok 1 a\n  ---\n  error: |-\n    ok 2 b\n  ...\n1..1\n# pass 99");
  expect(report).toEqual({
    cases: [{ name: "a", status: "failed", message: "ok 2 b" }],
    tests: { passed: 0, failed: 1, skipped: 0 },
  });
});

it.each(["TAP version 13\nok 1 a\n1..1\n", "1..1\nok 1 a\n", "ok 1 a\n1..1\n"])("reads %j twice in a row", (text) => {
  expect(read(`${text}\n> next package\n${text}`)).toMatchObject({ tests: { passed: 2 } });
  expect(read(text + text).fault).toBeUndefined();
});

it.each([
  ["", "has no TAP"],
  ["ok 1 a\n", "has no plan"],
  ["1..3\nok 1 a\n", "planned 3 tests and has 1"],
  ["1..1\nok 1 a\nok 2 b\n", "has no plan"],
  ["1..1\nok 1 a\nTAP version 13\n", "has no plan"],
  ["    1..2\n    ok 1 a\nok 1 b\n1..1\n", "planned 2 tests and has 1"],
  ["1..1\nok 1 a\n    ok 1 b\n", "cut short"],
  ["1..2\nok 1 a\nBail out! no database\n", "bailed out (no database)"],
  [`${"    ".repeat(100)}ok 1\n`, "nested more than"],
])("finds the fault in stream %#", (text, fault) => {
  expect(read(text).fault).toContain(fault);
});

it("stops at its size limit", () => {
  expect(readTap(Buffer.alloc(MAX_REPORT_BYTES + 1)).fault).toContain("over the limit");
});

it("takes tape's tests as the cases, so that a fix may change their assertions", () => {
  const base = read(
    "TAP version 13\n# adds\nnot ok 1 Error: got 3\n# SKIP later\n\n1..1\n# tests 1\n# pass  0\n# fail  1\n",
  );
  const now = read(
    "TAP version 13\n# adds\nok 1 no error\nok 2 should be equal\n\n1..2\n# tests 2\n# pass  2\n\n# ok\n",
  );
  expect(listed(base)).toEqual(["failed adds", "skipped later"]);
  expect(compareTests(base.cases, now.cases)).toMatchObject({ missing: [], fixed: [{ name: "adds" }] });
});

it("finds the same tests as tap-parser in any tree of subtests", () => {
  const leaf = fc.constantFrom("ok|", "not ok|", "ok| # SKIP why", "not ok| # TODO");
  const group = (item) => fc.array(item, { minLength: 1, maxLength: 4 });
  const fails = (node) => (Array.isArray(node) ? node.some(fails) : node === "not ok|");
  const write = (nodes) => [
    ...nodes.flatMap((node, index) => {
      const name = Array.isArray(node) ? "group" : `é\\#${index}`;
      if (!Array.isArray(node)) return node.replace("|", ` ${index + 1} - ${name}`);
      const inner = write(node).map((line) => `    ${line}`);
      return [`# Subtest: ${name}`, ...inner, `${fails(node) ? "not ok" : "ok"} ${index + 1} - ${name}`];
    }),
    `1..${nodes.length}`,
  ];
  const property = fc.property(group(fc.oneof(leaf, group(fc.oneof(leaf, group(leaf))))), (tree) => {
    const text = `TAP version 14\n${write(tree).join("\n")}\n`;
    const expected = [];
    const parser = new Parser();
    parser.on("result", ({ ok, skip, todo, name }) =>
      expected.push([skip || todo ? "skipped" : ok ? "passed" : "failed", name]),
    );
    parser.end(text);
    const report = read(text);
    expect(report.fault).toBeUndefined();
    expect(report.cases.map(({ status, name }) => [status, name.split(" > ").at(-1)])).toEqual(
      expected.filter(([, name]) => name !== "group"),
    );
  });
  fc.assert(property, { seed: 7 });
});
