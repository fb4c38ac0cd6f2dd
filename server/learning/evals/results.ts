import { counted } from "@/server/receipt/figures";
import { formatGain, formatP, type Estimate } from "@/server/run/evals";
import { ALPHA, casesNeeded, mean, MIN_CASES, pairedGain, passHatK, passRate, sum, type Tally } from "./statistics";

/** What a figure needs of a trial. */
export interface Measured {
  /** Trials of one version of one case share it. */
  caseKey: string;
  state: string;
  usd: number | null;
  tokens: number;
  activeMs: number;
}

/** Over the trials that passed or failed. */
export interface Figures {
  cases: number;
  trials: number;
  passed: number;
  /** The trials that do not count, because they were lost to a fault, skipped, or have not ended. */
  missing: number;
  passRate: Estimate | null;
  /** The chance that k trials of a case all pass, from k = 1. */
  passHatK: number[];
  /** Means for one trial. `usd` is null when a price is unknown. */
  usd: number | null;
  tokens: number | null;
  activeMs: number | null;
  /** So few cases cannot show a difference, however many trials each has. */
  isTooSmall: boolean;
}

export interface Comparison {
  /** Those that both sides have a result for. */
  cases: number;
  /** The trials of either side that do not count. With any, the figures may be biased. */
  missing: number;
  better: number;
  worse: number;
  /** In pass rate, over the baseline. */
  gain: Estimate | null;
  p: number | null;
  /** Mean changes for one trial. */
  usd: number | null;
  tokens: number | null;
  activeMs: number | null;
  finding: "better" | "worse" | "no_difference" | "too_small";
  sentence: string;
}

const counts = ({ state }: Measured): boolean => state === "passed" || state === "failed";

export function figuresOf(trials: Measured[]): Figures {
  const valid = trials.filter(counts);
  const tallies = [...byCase(valid).values()].map(tallyOf);
  const most = Math.max(0, ...tallies.map((each) => each.trials));
  const meanOf = (key: "tokens" | "activeMs"): number | null =>
    valid.length > 0 ? mean(valid.map((each) => each[key])) : null;
  return {
    cases: tallies.length,
    trials: valid.length,
    passed: sum(tallies.map(({ passed }) => passed)),
    missing: trials.length - valid.length,
    passRate: passRate(tallies),
    passHatK: Array.from({ length: most }, (_none, index) => passHatK(tallies, index + 1)!),
    usd: meanUsd(valid),
    tokens: meanOf("tokens"),
    activeMs: meanOf("activeMs"),
    isTooSmall: tallies.length < MIN_CASES,
  };
}

/** Pairs the two sides by case. `correct` adjusts the p when this is one of several `comparisons`. */
export function compare(
  baseline: Measured[],
  candidate: Measured[],
  correct: (p: number) => number = (p) => p,
  comparisons: number = 1,
): Comparison {
  const [before, after] = [byCase(baseline.filter(counts)), byCase(candidate.filter(counts))];
  const pairs = [...before].flatMap(([key, one]) => (after.has(key) ? [[one, after.get(key)!] as const] : []));
  const cases = pairs.length;
  const tallies = pairs.map(([one, other]): [Tally, Tally] => [tallyOf(one), tallyOf(other)]);
  const signs = tallies.map(([one, other]) => Math.sign(other.passed * one.trials - one.passed * other.trials));
  const change = (of: (trials: Measured[]) => number | null): number | null => {
    const changes = pairs.map(([one, other]) => (of(other) ?? Number.NaN) - (of(one) ?? Number.NaN));
    return Number.isNaN(mean(changes)) ? null : mean(changes);
  };
  const tested = cases > 0 ? pairedGain(tallies) : undefined;
  const figures = {
    cases,
    missing: [...baseline, ...candidate].filter((trial) => !counts(trial)).length,
    better: signs.filter((sign) => sign > 0).length,
    worse: signs.filter((sign) => sign < 0).length,
    gain: tested?.gain ?? null,
    p: tested ? correct(tested.p) : null,
    usd: change(meanUsd),
    tokens: change((trials) => mean(trials.map(({ tokens }) => tokens))),
    activeMs: change((trials) => mean(trials.map(({ activeMs }) => activeMs))),
  };
  return { ...figures, ...findingOf(figures, casesNeeded(comparisons)) };
}

function findingOf(
  { cases, better, worse, gain, p }: Omit<Comparison, "finding" | "sentence">,
  needed: number,
): Pick<Comparison, "finding" | "sentence"> {
  if (!gain || p === null || cases < needed) {
    const sentence = `Too small to decide: ${counted(cases, "case")} can show no difference, whatever the results. It takes ${needed}, and more trials do not help.`;
    return { finding: "too_small", sentence };
  }
  const figures = `${formatGain(gain)}, ${formatP(p)}. Of ${cases} cases, ${better} did better and ${worse} worse.`;
  if (p < ALPHA) {
    return gain.value > 0
      ? { finding: "better", sentence: `Better: ${figures}` }
      : { finding: "worse", sentence: `Worse: ${figures}` };
  }
  const few = better + worse > 0 && better + worse < needed ? ` At least ${needed} must differ to show one.` : "";
  return { finding: "no_difference", sentence: `No difference shown: ${figures}${few}` };
}

function byCase(trials: Measured[]): Map<string, Measured[]> {
  const groups = new Map<string, Measured[]>();
  for (const trial of trials) {
    const group = groups.get(trial.caseKey) ?? [];
    group.push(trial);
    groups.set(trial.caseKey, group);
  }
  return groups;
}

function tallyOf(trials: Measured[]): Tally {
  return { passed: trials.filter(({ state }) => state === "passed").length, trials: trials.length };
}

function meanUsd(trials: Measured[]): number | null {
  const known = trials.flatMap(({ usd }) => usd ?? []);
  return known.length > 0 && known.length === trials.length ? mean(known) : null;
}
