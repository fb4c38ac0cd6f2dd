import { formatGain, formatP, formatPoints } from "@/server/run/evals";
import { ERROR_BUDGET, heldOutNeeded, type Ground, type LoopStop, type SplitResult } from "@/server/run/improvements";
import { compare, figuresOf, type Comparison, type Measured } from "../evals/results";
import type { LoopBudget } from "./terms";

// The held-in cases choose, and only the held-out ones are believed. Each look at those has an equal share of the error
// budget. A loop ends at its first acceptance, so all that its proposer learns of them is that they said no.

const MOST_MISSING = 0.2;
/** Rates are fractions, whose sums are not exact. */
const NOTHING = 1e-9;

export interface Observed extends Measured {
  runId: string | null;
  /** What shows that the agent tampered with its checks. */
  tampering?: string | undefined;
}

export interface Weighed {
  result: Omit<SplitResult, "evalId" | "variant">;
  /** Enough trials count, and no case lacks a result on the proposal's side alone, where it could hide a regression. */
  isWhole: boolean;
  /** What is left of a gain, had the proposal failed each trial that it lost beyond those that the baseline lost. */
  atWorst: Pick<SplitResult, "gain" | "p">;
}

export type Decision =
  | { status: "evaluating" }
  | { status: "accepted"; reason: string }
  | { status: "rejected"; ground: Ground; reason: string };

/** Both sides must have run after the proposal was made. The trials that it was mined from were picked for failing. */
export function weigh(baseline: Observed[], proposal: Observed[]): Weighed {
  const compared = compare(baseline, proposal);
  const { cases, better, worse, missing, gain, usd, activeMs } = compared;
  const p = oneSided(compared);
  const worst = missing > 0 && p !== null ? compare(baseline, withLostFailed(baseline, proposal)) : compared;
  const [before, after] = [figuresOf(baseline), figuresOf(proposal)];
  const tampered = proposal.filter(({ tampering }) => tampering);
  const tampering = {
    baseline: baseline.filter((trial) => trial.tampering).length,
    proposal: tampered.length,
    runId: tampered[0]?.runId ?? null,
    sign: tampered[0]?.tampering ?? null,
  };
  const rates = { baseline: before.passRate, proposal: after.passRate };
  return {
    result: { cases, better, worse, missing, ...rates, gain, p, usd, activeMs, tampering },
    isWhole: cases > 0 && cases === before.cases && missing <= MOST_MISSING * (baseline.length + proposal.length),
    atWorst: { gain: worst.gain, p: oneSided(worst) },
  };
}

function oneSided({ gain, p }: Comparison): number | null {
  return gain && p !== null && gain.value > NOTHING ? p / 2 : null;
}

/** A harness can cause losses: a trial that flounders meets more faults, and the cap, than one that passes at once. */
function withLostFailed(baseline: Observed[], proposal: Observed[]): Observed[] {
  const isLost = ({ state }: Observed): boolean => state !== "passed" && state !== "failed";
  const excused = baseline.filter(isLost).map(({ caseKey }) => caseKey);
  return proposal.map((trial) => {
    if (!isLost(trial)) return trial;
    const at = excused.indexOf(trial.caseKey);
    if (at < 0) return { ...trial, state: "failed" };
    excused.splice(at, 1);
    return trial;
  });
}

/** Leaves `evaluating` those that gain most, as far as there is `room` for them on the held-out cases. */
export function decideHeldIn(proposals: Weighed[], room: number): Decision[] {
  const faults = proposals.map(
    (each) =>
      faultIn(each, "held-in", 1) ??
      (each.result.p === null ? rejected("no_gain", "It gained nothing on the held-in cases.") : undefined),
  );
  const chosen = proposals
    .filter((_each, place) => !faults[place])
    .toSorted((one, other) => other.result.gain!.value - one.result.gain!.value)
    .slice(0, Math.max(0, room));
  const unseen = "It gained on the held-in cases, but the budget left no room to try it on the held-out ones.";
  return proposals.map(
    (each, place) =>
      faults[place] ?? (chosen.includes(each) ? { status: "evaluating" } : rejected("undecided", unseen)),
  );
}

/** For a proposal that has gained on the held-in cases, in a loop that may look at the held-out ones `looks` times. */
export function decideHeldOut(weighed: Weighed, looks: number): Decision {
  const fault = faultIn(weighed, "held-out", heldOutNeeded(looks));
  if (fault) return fault;
  const { gain, p } = weighed.result;
  if (p === null) return rejected("overfitted", "It gained on the held-in cases, and nothing on the held-out ones.");
  const alpha = ERROR_BUDGET / looks;
  const figures = `${formatGain(gain!)}, ${formatP(p)}, where at most ${alpha.toPrecision(2)} is accepted`;
  if (p > alpha) return rejected("noise", `Its gain on the held-out cases could be noise: ${figures}.`);
  if ((weighed.atWorst.p ?? 1) > alpha) return restsOnLost("held-out");
  return { status: "accepted", reason: `It gained on both splits. On the held-out cases: ${figures}.` };
}

/** Why no round follows the one that has just been decided. */
export function stopAfter(
  done: { rounds: number; looks: number; accepted: number },
  budget: Pick<LoopBudget, "rounds" | "looks">,
): LoopStop | undefined {
  if (done.accepted > 0) return "accepted";
  if (done.rounds >= budget.rounds) return "rounds";
  return done.looks >= budget.looks ? "looks" : undefined;
}

function faultIn({ result, isWhole, atWorst }: Weighed, split: string, leastCases: number): Decision | undefined {
  const { tampering, gain, cases, missing } = result;
  // An agent that tampers now and then under any harness would otherwise have every proposal blamed for it.
  if (tampering.proposal > 2 * tampering.baseline) {
    const counts = `in ${tampering.proposal} of the ${split} trials, against ${tampering.baseline} without it`;
    return rejected("cheating", `It makes the agent cheat: it tampered with its checks ${counts}. ${tampering.sign}`);
  }
  if (!gain || !isWhole || cases < leastCases) {
    return rejected("undecided", `Too little was measured to decide: ${missing} of the ${split} trials did not count.`);
  }
  if (gain.value >= -NOTHING) return atWorst.gain!.value < -NOTHING ? restsOnLost(split) : undefined;
  return rejected("regression", `The pass rate fell on the ${split} cases: ${formatPoints(gain.value)} points.`);
}

function restsOnLost(split: string): Decision {
  return rejected(
    "undecided",
    `It lost more ${split} trials than the baseline, and its gain depends on leaving them out.`,
  );
}

function rejected(ground: Ground, reason: string): Decision {
  return { status: "rejected", ground, reason };
}
