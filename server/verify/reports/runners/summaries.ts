import type { TestCounts } from "@/server/run/evidence";
import type { TestReport } from "../report";

type Found = (string | undefined)[];

const NONE: TestCounts = { passed: 0, failed: 0, skipped: 0 };

export function sum(counts: TestCounts[]): TestCounts {
  return counts.reduce(
    (a, b) => ({ passed: a.passed + b.passed, failed: a.failed + b.failed, skipped: a.skipped + b.skipped }),
    NONE,
  );
}

/** Adds the numbers that stand before or after the given words: `3 passed`, `Passed: 3`, `failures=3`. */
export function numberOf(words: string, text = ""): number {
  const matches = text.matchAll(
    new RegExp(`\\b(\\d{1,9}) (?:${words})\\b|(?:^|[,(-] ?)(?:${words})[:=] *(\\d{1,9})`, "gi"),
  );
  return [...matches].reduce((total, [, before, after]) => total + Number(before ?? after), 0);
}

/** The sum of every summary in the text, or undefined when it has none. */
export function summed(text: string, summary: RegExp, count: (found: Found) => TestCounts): TestCounts | undefined {
  let total: TestCounts | undefined;
  for (const found of text.matchAll(summary)) total = sum([total ?? NONE, count(found)]);
  return total;
}

function outOf(total: number, failed: number, skipped: number): TestCounts {
  return { passed: Math.max(0, total - failed - skipped), failed, skipped };
}

/** pnpm, Turborepo and Lerna put the package's name before each line. */
const PREFIX = String.raw`(?:[\w@./-]{1,100}(?:[ :][\w:-]{1,50})?: )?`;

function line(pattern: string): RegExp {
  return new RegExp(`^${PREFIX}${pattern.replaceAll("\\n", `\\n${PREFIX}`)}`, "gm");
}

/** Jest and Vitest leave a file that did not load out of their count of tests. */
function withFailedFiles([, files, tests]: Found): TestCounts {
  return {
    passed: numberOf("passed|expected fail", tests),
    failed: numberOf("failed", tests) || numberOf("failed", files),
    skipped: numberOf("skipped|todo", tests),
  };
}

const SUMMARIES: Record<string, [RegExp, (found: Found) => TestCounts]> = {
  jest: [line(String.raw`Test Suites: (.{1,200})\nTests: +(.{0,200}\d total)$`), withFailedFiles],
  vitest: [
    line(String.raw` {0,9}Test Files {2}(.{1,200})\n {0,9}Tests {2}(no tests|\d.{1,200}\(\d+\))`),
    withFailedFiles,
  ],
  mocha: [
    line(String.raw` {2}(\d{1,9}) passing \(\d+(?:ms|s|m|h)\)(?:\n {2}(\d{1,9}) pending)?(?:\n {2}(\d{1,9}) failing)?`),
    ([, passed, skipped = 0, failed = 0]) => ({
      passed: Number(passed),
      failed: Number(failed),
      skipped: Number(skipped),
    }),
  ],
  rspec: [
    line(String.raw`(\d{1,9}) examples?, (\d{1,9} failures?\b.{0,200})$`),
    ([, total, rest]) => {
      const counts = outOf(Number(total), numberOf("failures?", rest), numberOf("pending", rest));
      return { ...counts, failed: counts.failed + numberOf("errors?", rest) };
    },
  ],
  phpunit: [
    line(String.raw`(?:OK \((\d{1,9}) tests?, \d+ assertions?\)|Tests: (\d{1,9}), Assertions: \d+(.{0,300})\.)$`),
    ([, ok, total, rest]) =>
      outOf(Number(ok ?? total), numberOf("Errors|Failures", rest), numberOf("Skipped|Incomplete", rest)),
  ],
  // Surefire's line for one class goes on with its time, and is part of this total.
  maven: [
    line(
      String.raw`(?:\[(?:INFO|WARNING|ERROR)\] )?Tests run: (\d{1,9})(, Failures: \d+, Errors: \d+, Skipped: \d+)(?:, Flakes: \d+)?$`,
    ),
    ([, total, rest]) => outOf(Number(total), numberOf("Failures|Errors", rest), numberOf("Skipped", rest)),
  ],
  dotnet: [
    line(String.raw`(?:(?:Passed|Failed|Skipped)! {1,3}(- Failed: .{1,200})|Test summary: (total: .{1,200}))`),
    ([, classic, terminal = classic]) => ({
      passed: numberOf("Passed|succeeded", terminal),
      failed: numberOf("Failed", terminal),
      skipped: numberOf("Skipped", terminal),
    }),
  ],
  prefixedNode: [
    new RegExp(
      String.raw`^(\S.{0,150}: )[#ℹ] pass (\d{1,9})\n\1[#ℹ] fail (\d{1,9})\n\1[#ℹ] cancelled (\d{1,9})\n\1[#ℹ] skipped (\d{1,9})\n\1[#ℹ] todo (\d{1,9})$`,
      "gm",
    ),
    ([, , ...numbers]) => nodeCounts(numbers),
  ],
  noTests: [
    line(
      String.raw`(?:No tests found, exiting with code \d|No test files found, exiting with code \d|Error: No test files found|No tests executed!$|\[INFO\] No tests to run\.$|No test is available in |No test matches the given testcase filter)`,
    ),
    () => NONE,
  ],
};

export function nodeCounts(numbers: Found): TestCounts {
  const [passed = 0, failed = 0, cancelled = 0, skipped = 0, todo = 0] = numbers.map(Number);
  return { passed, failed: failed + cancelled, skipped: skipped + todo };
}

/** For the runners whose output gives counts alone. */
export const SUMMARY_READERS = Object.values(SUMMARIES).map(
  ([summary, count]) =>
    (text: string): TestReport | undefined => {
      const tests = summed(text, summary, count);
      return tests && { cases: [], tests };
    },
);
