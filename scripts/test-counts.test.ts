import { expect, test } from "vitest";
import { countPlaywright, countVitest } from "./test-counts.mjs";

const file = (status: string, ...tests: string[]) => ({
  status,
  assertionResults: tests.map((status) => ({ status })),
});

test("counts a file that did not load as a failure", () => {
  const testResults = [file("passed", "passed", "skipped", "todo"), file("failed", "failed", "passed"), file("failed")];
  expect(countVitest({ testResults }, false)).toEqual({ passed: 2, failed: 2, skipped: 2 });
});

test("counts a flaky browser test as a failure", () => {
  const stats = { expected: 3, unexpected: 1, flaky: 1, skipped: 2 };
  expect(countPlaywright({ stats }, false)).toEqual({ passed: 3, failed: 2, skipped: 2 });
});

test("never reports no failures for a runner that failed or left no report", () => {
  expect(countVitest({ testResults: [file("passed", "passed")] }, false).failed).toBe(1);
  expect(countPlaywright(undefined, true).failed).toBe(1);
});
