import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { MAX_CASES } from "./limits";
import { MAX_REPORT_BYTES, readReportFiles } from "./read";
import { listed, readFile } from "./testing/runs";

const suite = (body, attributes = "") => `<testsuite name="s" ${attributes}>\n${body}\n</testsuite>`;
const ctrf = (tests, summary = {}) => JSON.stringify({ results: { summary, tests } }, null, 1);
const SAMPLES = {
  junit: suite('<testcase name="é"/><testcase name="b"><failure message="boom"/></testcase>'),
  tap: "TAP version 14\n1..2\nok 1 - é\nnot ok 2 - b\n",
  ctrf: ctrf([
    { name: "é", status: "passed" },
    { name: "b", status: "failed" },
  ]),
};

describe("reports of real runners", () => {
  const folder = join(process.cwd(), "../shared/data/junit");
  const refused = { "enricomi/not-junit.xml": "not JUnit", "enricomi/counts-without-cases.xml": "counts failures" };

  it("gives the counts of each file's test cases, or a named refusal", ({ skip }) => {
    skip(!existsSync(folder), `The sample reports are not in ${folder}.`);
    const paths = readdirSync(folder, { recursive: true }).filter((path) => path.endsWith(".xml"));
    expect(paths.length).toBeGreaterThan(20);
    for (const path of paths) {
      const bytes = readFileSync(join(folder, path));
      const report = readReportFiles([{ path, bytes }]);
      const cases = String(bytes)
        .split(/<testcase\b/)
        .slice(1);
      const failed = cases.filter((each) => /<(failure|error)\b/.test(each));
      const skipped = cases.filter((each) => !failed.includes(each) && /<skipped|status='disabled'/.test(each));
      const passed = cases.length - failed.length - skipped.length;
      expect(report.tests, path).toEqual({ passed, failed: failed.length, skipped: skipped.length });
      expect(report.fault, path).toEqual(refused[path] && expect.stringContaining(refused[path]));
    }
  });
});

describe.each(Object.entries(SAMPLES))("%s", (_, text) => {
  it("reads the same with a BOM, in UTF-16 and with CRLF", () => {
    const wide = Buffer.from(`\ufeff${text}`, "utf16le");
    expect(readFile(text).tests).toEqual({ passed: 1, failed: 1, skipped: 0 });
    for (const form of [
      `\ufeff${text}`,
      wide,
      wide.subarray(2),
      Buffer.from(wide).swap16(),
      text.replaceAll("\n", "\r\n"),
    ]) {
      expect(readFile(form)).toEqual(readFile(text));
    }
  });

  it("is never a clean pass when cut short", () => {
    for (let length = 0; length < text.length; length++) {
      const { fault, tests } = readFile(text.slice(0, length));
      expect(fault !== undefined || tests.failed === 1, `cut at ${length}`).toBe(true);
    }
  });

  it("gives a report whatever is spliced into it", () => {
    const property = fc.property(
      fc.nat(text.length),
      fc.nat(20),
      fc.string({ unit: "binary-ascii" }),
      (at, cut, noise) => {
        const { cases, tests } = readFile(text.slice(0, at) + noise + text.slice(at + cut));
        expect(tests.passed + tests.failed + tests.skipped).toBe(cases.length);
      },
    );
    fc.assert(property, { seed: 7, numRuns: 500 });
  });
});

it.each([
  ["is empty", " \n"],
  ["is binary", Buffer.from([0x1f, 0x8b, 8, 0, 0, 0])],
  ["is not JUnit XML, TAP or CTRF", "All tests passed"],
  ["declares XML entities", `<!DOCTYPE a [<!ENTITY b "c">]>${suite('<testcase name="&b;"/>')}`],
  ["is nested more than", "<testsuite>".repeat(100)],
  ["is nested more than", "[".repeat(100)],
  ["is over the limit", Buffer.alloc(MAX_REPORT_BYTES + 1)],
  [`has more than ${MAX_CASES} tests`, suite("<testcase/>".repeat(MAX_CASES + 1))],
  ['counts failures in "s"', suite('<testcase name="a"/>', 'errors="1"')],
  ["counts failures", ctrf([{ name: "a", status: "passed" }], { failed: 1 })],
  ['has no valid "status" in test 1', ctrf([{ name: "a", status: "green" }])],
  ["is JSON but not CTRF", "{}"],
])("names the file that %s", (fault, content) => {
  expect(readFile(content).fault).toContain(`The report "report" ${fault}`);
});

it("merges files, and keeps the fault of one", () => {
  const files = [...Object.entries(SAMPLES), ["last", ""]].map(([path, text]) => ({ path, bytes: Buffer.from(text) }));
  expect(readReportFiles(files)).toMatchObject({
    tests: { passed: 3, failed: 3 },
    fault: 'The report "last" is empty.',
  });
  expect(readReportFiles([]).fault).toBe("It wrote no report file.");
});

it("marks retries, and failures that belong to no named test", () => {
  const body = `<testcase name="a"><flakyFailure/></testcase><error message="no database"/>
    <testcase classname="Test suite failed to run" name="b.test.js"><error/></testcase>
    <testcase name="[build failed]"><error/></testcase>`;
  expect(listed(readFile(suite(body)))).toEqual([
    "passed s > a (flaky)",
    "failed s (file)",
    "failed s > Test suite failed to run > b.test.js (file)",
    "failed s > [build failed] (file)",
  ]);
  const tests = [
    { name: "a", suite: ["x", "y"], status: "passed", retries: 1 },
    { name: "b", filePath: "/workspace/t.js", status: "pending" },
  ];
  expect(listed(readFile(ctrf(tests)))).toEqual(["passed x > y > a (flaky)", "skipped t.js > b"]);
});

it("bounds names and failure text, and drops colour", () => {
  const long = "😀".repeat(50_000);
  const [test] = readFile(
    suite(`<testcase name="${long}"><failure>&#27;[31mred\x1b[0m ${long}</failure></testcase>`),
  ).cases;
  expect(test.name).toMatch(/^s > 😀{100,125}…😀{100,125}$/u);
  expect(test.message).toMatch(/^red 😀/);
  expect(Buffer.byteLength(test.message)).toBeLessThan(2100);
});

it("keeps a Jest test's name when another group comes first in its file", () => {
  const under = (first) => `<testsuite name="${first}"><testcase classname="cart adds" name="cart adds"/></testsuite>`;
  expect(readFile(under("new group"))).toEqual(readFile(under("cart")));
});
