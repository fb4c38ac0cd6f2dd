import { join } from "node:path";
import { expect, it } from "vitest";
import { recogniseOutput } from "../read";
import { has, listed, project, readFile } from "../testing/runs";

const NONE = { passed: 0, failed: 0, skipped: 0 };
const messageOf = (report, end) => report.cases.find(({ name }) => name.endsWith(end)).message;

it.each(["tap", "spec"])("reads the tests of node's %s reporter", (reporter) => {
  const run = project({
    "a.test.mjs": `import { describe, it } from "node:test";
      describe("outer", () => { it("passes # 1", () => {}); it("fails", () => { throw new Error("boom"); }); it.skip("off"); });
      it("parent", async (t) => { await t.test("child", () => {}); throw new Error("late"); });`,
    "b.test.mjs": 'import "./nope.mjs";',
  });
  const [stdout, combined] = run(`"${process.execPath}" --test --test-reporter=${reporter}`);
  const report = recogniseOutput(stdout, combined);
  expect(listed(report)).toEqual([
    "passed outer > passes # 1",
    "failed outer > fails",
    "skipped outer > off",
    "passed parent > child",
    "failed parent",
    "failed b.test.mjs (file)",
  ]);
  expect(messageOf(report, "fails")).toContain("boom");
  const twice = recogniseOutput(Buffer.from(`${stdout}\n> next test\n${stdout}`), "");
  expect(twice).toEqual({ cases: [...report.cases, ...report.cases], tests: { passed: 4, failed: 6, skipped: 2 } });
});

it("reads Vitest's summary, TAP and JUnit", () => {
  const run = project({
    "a.test.js": 'describe("s", () => { it("a", () => {}); it("b", () => expect(1).toBe(2)); it.skip("c"); });',
    "b.test.js": 'import "./nope.js";',
  });
  const vitest = `FORCE_COLOR=1 "${join(process.cwd(), "node_modules/.bin/vitest")}" run --globals`;
  const expected = [
    "failed a.test.js > s > b",
    "failed b.test.js (file)",
    "passed a.test.js > s > a",
    "skipped a.test.js > s > c",
  ];
  const summary = recogniseOutput(...run(`${vitest} --reporter=default --reporter=junit --outputFile.junit=j.xml`));
  expect(summary).toEqual({ cases: [], tests: { passed: 1, failed: 1, skipped: 1 } });
  expect(listed(readFile(run("cat j.xml")[0])).sort()).toEqual(expected);
  const tap = recogniseOutput(...run(`${vitest} --reporter=tap`));
  expect([listed(tap).sort(), tap.fault]).toEqual([expected, undefined]);
  expect(recogniseOutput(...run(`${vitest} nothing`)).tests).toEqual(NONE);
});

it("reads go test", ({ skip }) => {
  skip(!has("go version"), "Go is not installed.");
  const run = project({
    "go.mod": "module m\ngo 1.20\n",
    "a/a_test.go": `package a\nimport "testing"\nfunc TestOk(t *testing.T) { print("no newline") }
      func TestSub(t *testing.T) { t.Run("a/b c", func(t *testing.T) { t.Skip() }); t.Run("bad", func(t *testing.T) { t.Error("boom") }) }`,
    "b/b.go": "package b",
    "c/c_test.go": "package c\nvar x = nope",
  });
  for (const flag of ["-v", "-json"]) {
    const report = recogniseOutput(...run(`go test ${flag} ./...`));
    expect(listed(report).sort()).toEqual([
      "failed m/a > TestSub > bad",
      "failed m/c (file)",
      "passed m/a > TestOk",
      "skipped m/a > TestSub > a/b_c",
    ]);
    expect(messageOf(report, "bad")).toContain("boom");
  }
  expect(recogniseOutput(...run("go test -run Ok ./a ./b"))).toBeUndefined();
  expect(recogniseOutput(...run("go test -run Nothing ./a ./b")).tests).toEqual(NONE);
});

const PYTHON = {
  "test_a.py": `import unittest
class TestK(unittest.TestCase):
    def test_bad(self): self.fail("boom")
    def test_doc(self):
        "A line."
        print("hello", flush=True)
    @unittest.skip("why")
    def test_off(self): pass
`,
  "test_b.py": "import nope",
};

it("reads pytest", ({ skip }) => {
  skip(!has("pytest --version"), "pytest is not installed.");
  const run = project(PYTHON);
  const pytest = (flags) => recogniseOutput(...run(`pytest --continue-on-collection-errors ${flags}`));
  for (const report of [pytest("-v"), pytest("-vs --color=yes")]) {
    expect(listed(report)).toEqual([
      "failed test_a.py > TestK > test_bad",
      "passed test_a.py > TestK > test_doc",
      "skipped test_a.py > TestK > test_off",
      "failed test_b.py (file)",
    ]);
    expect(messageOf(report, "test_bad")).toContain("boom");
  }
  expect(pytest("-q")).toEqual({ cases: [], tests: { passed: 1, failed: 2, skipped: 1 } });
  expect(pytest("-q -k nothing test_a.py").tests).toEqual(NONE);
  expect(listed(recogniseOutput(...run("pytest -v")))).toEqual(["failed test_b.py (file)"]);
});

it("reads unittest", ({ skip }) => {
  skip(!has("python3 --version"), "Python is not installed.");
  const run = project(PYTHON);
  const unittest = (flags) => recogniseOutput(...run(`python3 -m unittest ${flags}`));
  expect(listed(unittest("-v 2>&1"))).toEqual([
    "failed test_a.TestK > test_bad",
    "passed test_a.TestK > test_doc",
    "skipped test_a.TestK > test_off",
    "failed test_b (file)",
  ]);
  expect(unittest("")).toEqual({ cases: [], tests: { passed: 1, failed: 2, skipped: 1 } });
  expect(unittest("-k nothing test_a").tests).toEqual(NONE);
});

it("reads cargo test", ({ skip }) => {
  skip(!has("cargo --version"), "Cargo is not installed.");
  const run = project({
    "Cargo.toml": '[package]\nname = "demo"\nversion = "0.1.0"\n',
    "src/lib.rs": '#[test] fn good() {} #[test] fn bad() { panic!("boom") } #[test] #[ignore] fn off() {}',
  });
  const report = recogniseOutput(...run("cargo test --offline --lib"));
  expect(listed(report).sort()).toEqual(["failed bad", "passed good", "skipped off"]);
  expect(messageOf(report, "bad")).toContain("boom");
  expect(recogniseOutput(...run("cargo test --offline --lib nothing")).tests).toEqual(NONE);
});

it.each([
  "Test Suites: 1 failed, 1 total\n\x1b[1mTests:\x1b[22m       1 failed, 2 skipped, 3 passed, 6 total",
  "packages/a test:  Test Files  1 failed (1)\npackages/a test:       Tests  1 failed | 3 passed | 2 skipped (6)",
  "a test: # pass 3\na test: # fail 1\na test: # cancelled 0\na test: # skipped 1\na test: # todo 1",
  "  3 passing (12ms)\n  2 pending\n  1 failing",
  "6 examples, 1 failure, 2 pending",
  "Tests: 6, Assertions: 9, Failures: 1, Skipped: 1, Incomplete: 1.",
  "[ERROR] Tests run: 6, Failures: 1, Errors: 0, Skipped: 2, Time elapsed: 0.1 s\n[ERROR] Tests run: 6, Failures: 1, Errors: 0, Skipped: 2",
  "Failed!  - Failed:     1, Passed:     3, Skipped:     2, Total:     6, Duration: 5 ms - A.dll (net8.0)",
  "Test summary: total: 6, failed: 1, succeeded: 3, skipped: 2, duration: 1.0s",
])("adds up two summaries like %j", (text) => {
  expect(recogniseOutput(Buffer.alloc(0), `${text}\n\n${text}\n`)).toEqual({
    cases: [],
    tests: { passed: 6, failed: 2, skipped: 4 },
  });
});

it.each([
  "",
  "ok\n",
  "ok 200 checks\n",
  "All checks passed!\n",
  "Found 0 warnings and 0 errors.\nFinished in 33ms on 19 files\n",
  "✖ 3 problems (1 error, 2 warnings)\n",
  "2 errors in 0.12s\n",
  "12 files inspected, no offenses detected\n",
  "✔ Compiled successfully (120ms)\n",
  "[INFO] Tests are skipped.\n[INFO] BUILD SUCCESS\n",
])("takes %j for no test runner", (text) => {
  expect(recogniseOutput(Buffer.from(text), text)).toBeUndefined();
});
