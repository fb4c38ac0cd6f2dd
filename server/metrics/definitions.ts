import { MINUTE_MS } from "@/server/base/durations";
import type { MetricUnit } from "@/server/receipt/metric-figures";
import type { Measure, Measures } from "./measures";

export const METRIC_IDS = [
  "accepted_per_dollar",
  "accepted_per_review_minute",
  "first_pass_acceptance",
  "tool_recovery",
  "repeated_failures",
  "interventions",
  "unsupported_claims",
  "time_to_verified",
  "approval_wait",
  "cost_by_component",
  "time_by_component",
] as const;
export type MetricId = (typeof METRIC_IDS)[number];

export interface MetricDefinition {
  id: MetricId;
  title: string;
  definition: string;
  unit: MetricUnit;
  better: "higher" | "lower";
  /** What its sample counts, in the singular. */
  sampleOf: string;
  /** The components that add up to its value. */
  parts?: { id: string; title: string }[];
}

export interface Reading {
  /** Null when there is nothing to divide by. */
  value: number | null;
  sample: number;
  parts?: Record<string, number>;
}

interface Metric extends Omit<MetricDefinition, "id" | "parts"> {
  sample: Measure;
  /** A run is behind the metric when it has any of this. By default, `sample`. */
  behind?: Measure;
  value(sums: Measures, minuteUsd: number): number | null;
  parts?: Record<string, [title: string, measure: Measure]>;
  /** What a reader should know about this sample. */
  note?(sums: Measures): string | undefined;
}

const ratio = (above: number, below: number): number | null => (below > 0 ? above / below : null);
const share = (part: Measure, sample: Measure): Pick<Metric, "sample" | "value"> => ({
  sample,
  value: (sums) => ratio(sums[part], sums[sample]),
});
const inParts = (sample: Measure, parts: NonNullable<Metric["parts"]>): Pick<Metric, "sample" | "value" | "parts"> => ({
  sample,
  parts,
  value: (sums) =>
    ratio(
      Object.values(parts).reduce((sum, [, measure]) => sum + sums[measure], 0),
      sums[sample],
    ),
});
const some = (count: number, of: number, what: string): string | undefined =>
  count > 0 ? `${count} of ${of} ${what}.` : undefined;

function acceptedPerDollar(sums: Measures, minuteUsd: number): number | null {
  const isReviewFree = sums.settledReviews === 0 || minuteUsd === 0;
  const meanMs = isReviewFree ? 0 : ratio(sums.settledReviewMs, sums.settledTimedReviews);
  if (meanMs === null) return null;
  return ratio(sums.settledAccepted, sums.settledUsd + ((meanMs * sums.settledReviews) / MINUTE_MS) * minuteUsd);
}

export const METRICS: Record<MetricId, Metric> = {
  accepted_per_dollar: {
    title: "Accepted outputs per dollar of review and model cost",
    definition:
      "Accepted results, over model cost plus review minutes at their price. It covers runs with a known price that were reviewed, failed or stopped. A review with no measured time counts at the mean of the measured ones.",
    unit: "per_usd",
    better: "higher",
    sample: "settledRuns",
    sampleOf: "run",
    value: acceptedPerDollar,
    note: ({ settledReviews, settledTimedReviews }) =>
      some(settledReviews - settledTimedReviews, settledReviews, "reviews had no measured time"),
  },
  accepted_per_review_minute: {
    title: "Accepted outputs per review minute",
    definition: "Accepted results, over the active minutes of all reviews. Reviews with no measured time are left out.",
    unit: "per_minute",
    better: "higher",
    sample: "timedReviews",
    sampleOf: "review",
    value: ({ timedAccepted, reviewMs }) => ratio(timedAccepted, reviewMs / MINUTE_MS),
    note: ({ reviews, timedReviews }) => some(reviews - timedReviews, reviews, "reviews had no measured time"),
  },
  first_pass_acceptance: {
    title: "First-pass acceptance",
    definition: "Of the tasks that were reviewed, those accepted at their first review. A follow-up is no new task.",
    unit: "share",
    better: "higher",
    sampleOf: "task",
    ...share("firstAccepted", "firstReviews"),
  },
  tool_recovery: {
    title: "Recovery after a tool failure",
    definition:
      "Of the runs in which a tool call failed, those that ended verified. A refusal by policy or by a person is no failure.",
    unit: "share",
    better: "higher",
    sampleOf: "run",
    ...share("recoveredRuns", "toolFailureRuns"),
  },
  repeated_failures: {
    title: "Repeated-failure rate",
    definition:
      "Of the failed calls and verifications, those that the run had met before: the same tool with the same arguments, or the same failing checks.",
    unit: "share",
    better: "lower",
    sampleOf: "failure",
    ...share("repeatedFailures", "failures"),
  },
  interventions: {
    title: "Interventions per task",
    definition:
      "Answers to approvals and questions, messages, pauses, cancels, raised budgets, settled effects and requests for changes, over tasks.",
    unit: "count",
    better: "lower",
    sampleOf: "task",
    behind: "runs",
    ...share("interventions", "tasks"),
  },
  unsupported_claims: {
    title: "Unsupported completion claims",
    definition: 'Of the times that an agent said "done" and Belay verified it, those that verification refuted.',
    unit: "share",
    better: "lower",
    sampleOf: "claim",
    ...share("unsupportedClaims", "claims"),
  },
  time_to_verified: {
    title: "Time to a verified result",
    definition: "The mean time on the clock from a run's start to its verdict of verified, with every wait.",
    unit: "ms",
    better: "lower",
    sampleOf: "run",
    ...share("verifiedMs", "verifiedRuns"),
  },
  approval_wait: {
    title: "Approval wait",
    definition: "The mean time from the request for an approval, or a question, to a person's answer.",
    unit: "ms",
    better: "lower",
    sampleOf: "answer",
    ...share("approvalWaitMs", "answeredApprovals"),
    note: ({ expiredApprovals, answeredApprovals }) =>
      some(expiredApprovals, expiredApprovals + answeredApprovals, "requests expired, and are left out"),
  },
  cost_by_component: {
    title: "Cost per harness component",
    definition: "The mean model cost of a run, by what asked the model. Runs with no known price are left out.",
    unit: "usd",
    better: "lower",
    sampleOf: "run",
    ...inParts("pricedRuns", {
      agent: ["Agent", "agentUsd"],
      subagents: ["Subagents", "subagentUsd"],
      summariser: ["Summariser", "summariserUsd"],
      judge: ["Judge", "judgeUsd"],
      candidates: ["Losing candidates", "rivalUsd"],
    }),
    note: ({ runs, pricedRuns }) => some(runs - pricedRuns, runs, "runs had no known price"),
  },
  time_by_component: {
    title: "Time per harness component",
    definition:
      "The mean time that a run and its children spent in model replies, tool calls, set-up, and check commands with the judge.",
    unit: "ms",
    better: "lower",
    sampleOf: "run",
    ...inParts("runs", {
      model: ["Model", "modelMs"],
      tools: ["Tools", "toolMs"],
      setup: ["Set-up", "setupMs"],
      checks: ["Checks", "checkMs"],
    }),
  },
};

export const DEFINITIONS: MetricDefinition[] = METRIC_IDS.map((id) => {
  const { title, definition, unit, better, sampleOf, parts } = METRICS[id];
  const listed = parts && Object.entries(parts).map(([part, [partTitle]]) => ({ id: part, title: partTitle }));
  return { id, title, definition, unit, better, sampleOf, ...(listed && { parts: listed }) };
});

export function readingOf(id: MetricId, sums: Measures, minuteUsd: number): Reading {
  const { sample, value, parts } = METRICS[id];
  const whole = value(sums, minuteUsd);
  const reading: Reading = { value: whole === null ? null : rounded(whole), sample: sums[sample] };
  if (!parts || whole === null) return reading;
  const means = Object.entries(parts).map(([part, [, measure]]) => [part, rounded(sums[measure] / sums[sample])]);
  return { ...reading, parts: Object.fromEntries(means) };
}

export function readingsOf(sums: Measures, minuteUsd: number): Record<MetricId, Reading> {
  return Object.fromEntries(METRIC_IDS.map((id) => [id, readingOf(id, sums, minuteUsd)])) as Record<MetricId, Reading>;
}

export function notesOn(sums: Measures): Partial<Record<MetricId, string>> {
  return Object.fromEntries(METRIC_IDS.map((id) => [id, METRICS[id].note?.(sums)]).filter(([, note]) => note));
}

function rounded(value: number): number {
  return Math.round(value * 1e9) / 1e9;
}
