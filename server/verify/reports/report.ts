import type { TestCase, TestCounts } from "@/server/run/evidence";

export interface TestReport {
  /** Empty when the runner printed only a summary. */
  cases: TestCase[];
  tests: TestCounts;
  /** Why it is no evidence, as a whole sentence: it is missing, empty, cut short, malformed or too large. */
  fault?: string;
}
