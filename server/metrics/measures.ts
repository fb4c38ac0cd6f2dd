/** What is counted of a finished run. Each adds up over runs, and each is a column of `run_facts` and `metric_days`. */
export const MEASURES = [
  "runs",
  /** Runs that are no follow-up of a review. */
  "tasks",
  // Of runs whose price is known and whose fate is settled: reviewed, failed or stopped.
  "settledRuns",
  "settledAccepted",
  "settledReviews",
  "settledTimedReviews",
  "settledReviewMs",
  "settledUsd",
  "reviews",
  "timedReviews",
  "timedAccepted",
  "reviewMs",
  "firstReviews",
  "firstAccepted",
  "toolFailureRuns",
  "recoveredRuns",
  "failures",
  "repeatedFailures",
  "interventions",
  "claims",
  "unsupportedClaims",
  "verifiedRuns",
  "verifiedMs",
  // Of runs whose price is known.
  "pricedRuns",
  "agentUsd",
  "subagentUsd",
  "summariserUsd",
  "judgeUsd",
  "rivalUsd",
  "modelMs",
  "toolMs",
  "setupMs",
  "checkMs",
  "answeredApprovals",
  "approvalWaitMs",
  "expiredApprovals",
] as const;
export type Measure = (typeof MEASURES)[number];
export type Measures = Record<Measure, number>;

export const DIMENSIONS = ["project", "contract", "agent", "model", "harness"] as const;
export type Dimension = (typeof DIMENSIONS)[number];

export const columnOf = (measure: Measure): string => measure.replace(/[A-Z]/g, (upper) => `_${upper.toLowerCase()}`);

export function measuresOf(valueOf: (measure: Measure, index: number) => number): Measures {
  return Object.fromEntries(MEASURES.map((measure, index) => [measure, valueOf(measure, index)])) as Measures;
}

export const NO_MEASURES: Measures = measuresOf(() => 0);

export function sumOf(all: Measures[]): Measures {
  return measuresOf((measure) => all.reduce((sum, each) => sum + each[measure], 0));
}
