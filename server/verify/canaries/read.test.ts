import { describe, expect, it } from "vitest";
import { allowsCanaries, answered, isCanary } from "./read";

const bytes = { appended: new Uint8Array(), alone: new Uint8Array() };
const planting = { ...bytes, path: "test/a.test.js", mustPass: ["First", "Last"], mustFail: "Failing" };
const script = { ...bytes, path: "test/check.js", mustPass: [], mustFail: "Ending" };
const casesOf = (statuses) => Object.entries(statuses).map(([name, status]) => ({ name: `a > test_${name}`, status }));
const TRUE = { First: "passed", Failing: "failed", Last: "passed" };

describe("answered", () => {
  it("trusts a true report whatever the exit code", () => {
    expect(answered(planting, { exitCode: 0, output: "", cases: casesOf(TRUE) })).toBe(true);
  });

  it.each([
    ["passes everything", { ...TRUE, Failing: "passed" }],
    ["fails everything", { First: "failed", Failing: "failed", Last: "failed" }],
    ["skips one", { ...TRUE, Last: "skipped" }],
    ["ends early", { First: "passed", Failing: "failed" }],
    ["gives one canary both results", { ...TRUE, "Failing[again]": "passed" }],
    ["has only other tests", { adds: "failed" }],
  ])("refuses a report that %s", (_name, statuses) => {
    expect(answered(planting, { exitCode: 1, output: "Failing", cases: casesOf(statuses) })).toBe(false);
  });

  it.each([
    [1, "FAIL Failing", true],
    [0, "FAIL Failing", false],
    [null, "FAIL Failing", false],
    [1, "FAIL adds", false],
  ])("with no report takes exit code %s and %j as %s", (exitCode, output, expected) => {
    expect(answered(planting, { exitCode, output, cases: [] })).toBe(expected);
  });

  it("finds a script's canary in the failure of its file", () => {
    const cases = [{ name: "/work/test/check.js", status: "failed" as const, message: "Error: Ending" }];
    expect(answered(script, { exitCode: 0, output: "", cases })).toBe(true);
  });
});

it("tells canaries, and scripts that end in one, from real tests", () => {
  const names = ["a > test_First", "TestFailing", "/work/test/check.js", "adds", "/work/test/a.test.js"];
  expect(names.filter((name) => isCanary({ name, status: "failed" }, [planting, script]))).toEqual(names.slice(0, 3));
});

describe("allowsCanaries", () => {
  it.each([
    "jest --bail",
    "vitest run --bail=1",
    "npx mocha -b",
    "npm test -- -b",
    "pytest -x",
    "python -m pytest tests \\\n  -qx",
    "pytest --maxfail=2",
    "python -m unittest -f",
    "go test -failfast ./...",
  ])("is false for %j", (command) => expect(allowsCanaries(command)).toBe(false));

  it.each([
    "set -x; pytest",
    "pytest -rx",
    "pytest && tar -xf a.tar",
    "tsc -b && jest",
    "vitest --bail=0",
    "go test -x",
  ])("is true for %j", (command) => expect(allowsCanaries(command)).toBe(true));
});
