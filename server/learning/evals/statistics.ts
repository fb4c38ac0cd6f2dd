import type { Estimate } from "@/server/run/evals";

// The case is the unit throughout. Trials of one case share its difficulty, so they are no independent samples.

export const ALPHA = 0.05;
const Z = 1.959963984540054;
/** With fewer, even a change in every case has a p above ALPHA. */
export const MIN_CASES = 6;
/** Bounds the work of the exact test. Finer differences are rounded, which keeps it valid. */
const MAX_GRID = 20_000;

/** The trials of one case that count. There is at least one. */
export interface Tally {
  passed: number;
  trials: number;
}

/**
 * The mean of the cases' rates. Its interval is Wilson's at an effective sample size, which lies between the number of
 * cases (a case's trials always agree) and the number of trials (the cases are all alike).
 */
export function passRate(cases: Tally[]): Estimate | null {
  const count = cases.length;
  if (count === 0) return null;
  const rates = cases.map(rateOf);
  const value = mean(rates);
  // One more case at the far end stands for the odd one that a suite of this size may have missed.
  const variance = (squaresAround(value, rates) + Math.max(value, 1 - value) ** 2) / count;
  const trials = count / mean(cases.map((each) => 1 / each.trials));
  const size = Math.min(trials, Math.max(count, (count * value * (1 - value)) / variance));
  return { value, ...wilson(value, size) };
}

/** The chance that `k` trials of a case all pass, over the cases that have as many. */
export function passHatK(cases: Tally[], k: number): number | null {
  const chances = cases
    .filter(({ trials }) => trials >= k)
    .map(({ passed, trials }) => {
      let chance = 1;
      for (let drawn = 0; drawn < k; drawn++) chance *= Math.max(0, passed - drawn) / (trials - drawn);
      return chance;
    });
  return chances.length > 0 ? mean(chances) : null;
}

/** The mean gain in pass rate over the cases, and the two-sided p of the exact paired permutation test. */
export function pairedGain(pairs: [before: Tally, after: Tally][]): { gain: Estimate; p: number } {
  const gains = pairs.map(([before, after]) => rateOf(after) - rateOf(before));
  // Half a case that flipped each way keeps the interval from collapsing when all cases agree.
  const size = gains.length + 1;
  const centre = sum(gains) / size;
  const variance = (squaresAround(centre, gains) + 1 + centre ** 2) / gains.length;
  const reach = criticalT(gains.length) * Math.sqrt(variance / size);
  const value = mean(gains);
  const gain = { value, low: Math.max(-1, centre - reach), high: Math.min(1, centre + reach) };
  const grid = gridOf(pairs.flat(), sum(gains.map(Math.abs)));
  const steps = gains.map((each) => Math.sign(each) * Math.round(Math.abs(each) * grid)).filter((step) => step !== 0);
  return { gain, p: signFlipP(steps) };
}

/** With fewer cases, none of so many comparisons could pass Holm's correction, whatever the results. */
export function casesNeeded(comparisons: number): number {
  return Math.floor(Math.log2((2 * Math.max(1, comparisons)) / ALPHA)) + 1;
}

/** Holm's correction, for several tests of which any might be believed. */
export function holm(ps: number[]): number[] {
  const sorted = ps.toSorted((one, other) => one - other);
  const scaled = sorted.map((p, rank) => p * (ps.length - rank));
  return ps.map((p) => Math.min(1, Math.max(...scaled.slice(0, sorted.lastIndexOf(p) + 1))));
}

/** The share of all ways to sign the steps whose sum is at least as far from zero as theirs. */
function signFlipP(steps: number[]): number {
  const total = sum(steps.map(Math.abs));
  const chances = new Float64Array(total + 1);
  chances[0] = 1;
  let reached = 0;
  for (const step of steps.map(Math.abs)) {
    reached += step;
    for (let at = reached; at >= 0; at--) chances[at] = (chances[at]! + (at >= step ? chances[at - step]! : 0)) / 2;
  }
  const smallerSide = (total - Math.abs(sum(steps))) / 2;
  return Math.min(1, 2 * sum([...chances.subarray(0, smallerSide + 1)]));
}

/** A factor that makes every rate a whole number, if one is small enough. */
function gridOf(tallies: Tally[], span: number): number {
  const finest = Math.floor(MAX_GRID / Math.max(1, span));
  const divisor = (one: number, other: number): number => (other === 0 ? one : divisor(other, one % other));
  return tallies.reduce((grid, { trials }) => Math.min(finest, (grid * trials) / divisor(grid, trials)), 1);
}

function wilson(rate: number, size: number): { low: number; high: number } {
  const weight = Z ** 2 / size;
  const centre = (rate + weight / 2) / (1 + weight);
  const reach = Math.sqrt(weight * rate * (1 - rate) + weight ** 2 / 4) / (1 + weight);
  return { low: rate === 0 ? 0 : centre - reach, high: rate === 1 ? 1 : centre + reach };
}

const criticalValues = new Map<number, number>();

/** Student's t stays within this of zero 95 % of the time. */
export function criticalT(freedom: number): number {
  const known = criticalValues.get(freedom);
  if (known !== undefined) return known;
  let [low, high] = [0, Math.PI / 2];
  while (high - low > 1e-13) {
    const angle = (low + high) / 2;
    if (chanceWithin(angle, freedom) < 1 - ALPHA) low = angle;
    else high = angle;
  }
  const value = Math.sqrt(freedom) * Math.tan(low);
  criticalValues.set(freedom, value);
  return value;
}

/** P(|t| < √freedom · tan(angle)), which is a finite series for whole degrees of freedom. */
function chanceWithin(angle: number, freedom: number): number {
  const isOdd = freedom % 2 === 1;
  const cosine = Math.cos(angle);
  let series = 0;
  for (let power = isOdd ? 1 : 0, term = isOdd ? cosine : 1; power <= freedom - 2; power += 2) {
    series += term;
    term *= (cosine ** 2 * (power + 1)) / (power + 2);
  }
  return isOdd ? ((angle + Math.sin(angle) * series) * 2) / Math.PI : Math.sin(angle) * series;
}

const rateOf = ({ passed, trials }: Tally): number => passed / trials;
const squaresAround = (centre: number, values: number[]): number => sum(values.map((value) => (value - centre) ** 2));
export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
export const mean = (values: number[]): number => sum(values) / values.length;
