import {
  countedOn,
  ROLLBACK_EVIDENCE,
  type CanaryQuestion,
  type CanarySide,
  type CanaryTally,
  type CanaryTerms,
  type SideTally,
} from "@/server/run/canary";

export type Judgement = "go_on" | "roll_back" | "activate" | CanaryQuestion;

type Scores = Record<CanarySide, { bad: number; good: number }>;

/** The ways of being worse that the test bets on, each with equal weight: a rate of bad runs, and how the canary multiplies its odds. */
const WORSE = [0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8].flatMap((current) =>
  [2, 4, 8, 32].map((times) => ({ current, canary: (times * current) / (1 - current + times * current) })),
);

/** What to do about a canary, from its runs so far. It may be asked after every run. */
export function judgeCanary({ share, runs, onceHeld }: CanaryTerms, tally: CanaryTally): Judgement {
  const evidence = evidenceOfWorse(share, tally);
  if (evidence >= ROLLBACK_EVIDENCE) return "roll_back";
  // An outage falls on both sides alike. Faults that follow the version would keep its runs from ever counting.
  const faults = scoresOf(tally, (side) => ({ bad: side.fault, good: countedOn(side) }));
  if (evidenceFrom(share, faults) >= ROLLBACK_EVIDENCE) return "faults";
  if (Math.min(countedOn(tally.canary), countedOn(tally.current)) < runs) return "go_on";
  if (evidence > 1) return "doubtful";
  if (tally.canary.passed === 0) return "none_passed";
  return onceHeld === "activate" ? "activate" : "held";
}

export function evidenceOfWorse(share: number, tally: CanaryTally): number {
  return evidenceFrom(
    share,
    scoresOf(tally, ({ passed, failed, rejected }) => ({ bad: failed + rejected, good: passed })),
  );
}

function scoresOf(tally: CanaryTally, score: (side: SideTally) => Scores[CanarySide]): Scores {
  return { canary: score(tally.canary), current: score(tally.current) };
}

/**
 * An e-value. If the version makes no difference, a run is on the canary's side with the chance `share`, however it
 * ends and however hard the work is. Each run's factor then has the mean 1, so by Ville's inequality the product ever
 * reaches x with a chance of at most 1/x.
 */
function evidenceFrom(share: number, { canary, current }: Scores): number {
  // Otherwise good runs on the current side would speak against a canary whose own runs have not ended.
  if (canary.bad * current.good <= current.bad * canary.good) return 0;
  const ratios = WORSE.map((rate) => {
    const either = (share * rate.canary + (100 - share) * rate.current) / 100;
    const logRatio = ({ bad, good }: Scores[CanarySide], own: number): number =>
      bad * Math.log(own / either) + good * Math.log((1 - own) / (1 - either));
    return Math.exp(logRatio(canary, rate.canary) + logRatio(current, rate.current));
  });
  return Math.min(ratios.reduce((sum, ratio) => sum + ratio) / ratios.length, Number.MAX_VALUE);
}
