import type { Split } from "./trial";

export const CASE_KINDS = ["golden", "rubric", "adversarial", "regression"] as const;
export type CaseKind = (typeof CASE_KINDS)[number];

/** Only `passed` and `failed` say anything about the agent. `skipped`: a person or the eval's cap ended it, or it never began. */
export type TrialState = "waiting" | "running" | "passed" | "failed" | "fault" | "skipped";

export const MAX_CASES = 500;
export const MAX_VARIANTS = 8;
export const MAX_TRIALS_PER_CASE = 100;
export const MAX_TRIALS = 10_000;
export const MAX_EVAL_CONCURRENCY = 64;
export const DEFAULT_EVAL_CONCURRENCY = 4;
/** It travels as one argument of a command. */
export const MAX_REFERENCE_BYTES = 100_000;
export const MAX_NAME_CHARACTERS = 80;
export const REGRESSION_SUITE = "regressions";
/** As a variant's agent: Belay's own, whatever the case names. */
export const BUILT_IN = "built-in";

export const TRIALS_HELD = "Some trials wait, because they are paused or at a cap of the project.";

export const SPLIT_WORDS: Record<Split, string> = { held_in: "held-in", held_out: "held-out" };

/** A figure with its 95 % interval. */
export interface Estimate {
  value: number;
  low: number;
  high: number;
}

export function formatShare(share: number): string {
  return `${Math.round(share * 100)} %`;
}

export function formatRate(rate: Estimate | null): string {
  return rate ? `${formatShare(rate.value)} (${Math.round(rate.low * 100)} to ${formatShare(rate.high)})` : "no result";
}

export function formatPoints(difference: number): string {
  const points = Math.round(difference * 100);
  return points === 0 ? "0" : `${points > 0 ? "+" : "−"}${Math.abs(points)}`;
}

export function formatGain({ value, low, high }: Estimate): string {
  return `${formatPoints(value)} points (${formatPoints(low)} to ${formatPoints(high)})`;
}

/** With its sign. */
export function formatChange(change: number, format: (size: number) => string): string {
  return (change < 0 ? "−" : "+") + format(Math.abs(change));
}

export function formatTokens(tokens: number): string {
  return Math.round(tokens).toLocaleString("en");
}

export function formatP(p: number): string {
  return p < 0.001 ? "p < 0.001" : `p = ${p.toFixed(3)}`;
}

/** The same for all cases, and for each split and kind that has any. */
export interface Grouped<Result> {
  all: Result;
  splits: Partial<Record<Split, Result>>;
  kinds: Partial<Record<CaseKind, Result>>;
}

/** Each with its name. A split or a kind that holds every case would only repeat the first. */
export function groupsIn<Result>({ all, splits, kinds }: Grouped<Result>): [name: string, result: Result][] {
  const several = (groups: [string, Result][]): [string, Result][] => (groups.length > 1 ? groups : []);
  const named = Object.entries(splits).map(([split, result]): [string, Result] => [
    SPLIT_WORDS[split as Split],
    result,
  ]);
  return [["all", all], ...several(named), ...several(Object.entries(kinds))];
}
