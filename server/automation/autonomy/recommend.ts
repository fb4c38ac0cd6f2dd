import type { DialLevel } from "@/server/run/dial";

/** The normal quantile of a two-sided 95% interval. */
const Z = 1.959963984540054;

/** Only the latest outcomes count, so that old merit neither carries nor old faults hold back a changed harness. */
export const WINDOW = 300;

export interface Step {
  /** The lower bound that earns it. */
  bound: number;
  level: DialLevel;
  share: number;
  audit: number;
}

/** From the least autonomy to the most. */
export const STEPS: readonly [Step, ...Step[]] = [
  { bound: 0, level: "review", share: 0, audit: 0 },
  { bound: 0.8, level: "accept", share: 25, audit: 50 },
  { bound: 0.9, level: "accept", share: 50, audit: 25 },
  { bound: 0.95, level: "accept", share: 90, audit: 10 },
  { bound: 0.98, level: "act", share: 100, audit: 5 },
];

export interface Recommendation {
  /** Verified runs that a person reviewed or audited, or that were reverted. */
  judged: number;
  accepted: number;
  lowerBound: number;
  earned: Step;
  /** `acceptances`: how many more in a row would earn it. Null at the top. */
  next: (Step & { acceptances: number }) | null;
}

/** The lower end of Wilson's score interval. */
export function wilsonLowerBound(accepted: number, judged: number): number {
  if (accepted === 0) return 0;
  const spread = Z * Math.sqrt((accepted * (judged - accepted)) / judged + Z ** 2 / 4);
  return (accepted + Z ** 2 / 2 - spread) / (judged + Z ** 2);
}

/** `outcomes` are newest first, and true for an acceptance. */
export function recommend(outcomes: boolean[]): Recommendation {
  const now = afterMore(outcomes, 0);
  const earned = STEPS.findLast(({ bound }) => now.lowerBound >= bound) ?? STEPS[0];
  const next = STEPS[STEPS.indexOf(earned) + 1];
  if (!next) return { ...now, earned, next: null };
  let acceptances = 1;
  // A window of acceptances alone earns every step, so this ends.
  while (afterMore(outcomes, acceptances).lowerBound < next.bound) acceptances += 1;
  return { ...now, earned, next: { ...next, acceptances } };
}

function afterMore(outcomes: boolean[], more: number): Pick<Recommendation, "judged" | "accepted" | "lowerBound"> {
  const kept = outcomes.slice(0, WINDOW - more);
  const [judged, accepted] = [kept.length + more, kept.filter(Boolean).length + more];
  return { judged, accepted, lowerBound: wilsonLowerBound(accepted, judged) };
}

/** Whether a setting gives more than the evidence has earned. */
export function exceeds(setting: { level: DialLevel; share: number }, earned: Step): boolean {
  if (setting.level === "review") return false;
  return setting.share > earned.share || (setting.level === "act" && earned.level !== "act");
}
