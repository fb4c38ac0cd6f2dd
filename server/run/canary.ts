import { z } from "zod";

/** `current` is a run that stood beside the canary, on the version that was current. */
export const CANARY_SIDES = ["canary", "current"] as const;
export type CanarySide = (typeof CANARY_SIDES)[number];

/** Marks a run that was drawn for one side of a canary. Its children and forks have its version, and no mark. */
export const canaryMarkSchema = z.object({ id: z.string(), side: z.enum(CANARY_SIDES), version: z.number() });
export type CanaryMark = z.infer<typeof canaryMarkSchema>;

/** The first two are open: the version still gets its share, and is still watched. */
export type CanaryStatus = "running" | "waiting" | "promoted" | "rolled_back" | "stopped" | "overtaken";

/** Why a canary waits for a person. */
export type CanaryQuestion = "held" | "doubtful" | "none_passed" | "faults";

export const ONCE_HELD = ["wait", "activate"] as const;
export type OnceHeld = (typeof ONCE_HELD)[number];

export interface CanaryTerms {
  /** The percentage of new runs that get the version. */
  share: number;
  /** It has held once each side has this many runs that count. */
  runs: number;
  onceHeld: OnceHeld;
}

export const DEFAULT_CANARY: CanaryTerms = { share: 20, runs: 30, onceHeld: "wait" };
export const MAX_CANARY_SHARE = 50;
export const MAX_CANARY_RUNS = 1000;
/** Also for a proposal. */
export const MAX_DECISION_REASON_CHARACTERS = 500;
/** Evidence of this much rolls a canary back. 20 would bound false alarms at 5 %, were results not revised by late rejections. */
export const ROLLBACK_EVIDENCE = 25;

/** Only the first three count. `rejected` is a run that a person turned down or reverted, whatever its verdict. */
export type CanaryOutcome = "passed" | "failed" | "rejected" | "fault" | "cancelled";
export type SideTally = Record<CanaryOutcome | "open", number>;
export type CanaryTally = Record<CanarySide, SideTally>;

export function countedOn({ passed, failed, rejected }: SideTally): number {
  return passed + failed + rejected;
}

/** Rounded down, so that it never seems to have reached the limit before it has. */
export function formatEvidence(evidence: number): string {
  return evidence >= 1000 ? "over 1,000" : (Math.floor(evidence * 10) / 10).toFixed(1);
}

export function describeCanaryMark({ side, version }: CanaryMark): string {
  return side === "canary" ? `Drawn to try version ${version}` : `Drawn to stay on version ${version}`;
}

interface Standing extends CanaryTerms {
  version: number;
  baseline: number;
  status: CanaryStatus;
  question: CanaryQuestion | null;
  endedBy: string | null;
  tally: CanaryTally;
}

/** Where a canary stands, for its page, the inbox and the command line. */
export function describeCanary(canary: Standing): string {
  const { version, baseline, share, runs, onceHeld, endedBy, tally } = canary;
  const score = (side: SideTally): string => `${side.passed} of ${countedOn(side)}`;
  const figures = `${score(tally.canary)} runs passed on it, and ${score(tally.current)} on version ${baseline}.`;
  const next = onceHeld === "wait" ? "waits for a person" : "becomes current";
  const sentences: Record<Exclude<CanaryStatus, "waiting"> | CanaryQuestion, string> = {
    running: `Version ${version} gets ${share} % of new runs, and ${next} once each side has ${runs} that count.`,
    held: `Version ${version} has held for its runs, and waits to be made current.`,
    doubtful: `Version ${version} has had its runs. It looks worse, but not surely enough to roll it back.`,
    none_passed: `Version ${version} has had its runs and passed none, so nothing shows that it works.`,
    faults: `Version ${version} meets more faults than chance explains, so it may be their cause.`,
    promoted: `Version ${version} was made current by ${endedBy}.`,
    rolled_back: `Version ${version} did worse, and was rolled back.`,
    stopped: `The canary of version ${version} was stopped by ${endedBy}.`,
    overtaken: `The canary of version ${version} ended, because ${endedBy} made another version current.`,
  };
  return `${sentences[canary.status === "waiting" ? (canary.question ?? "held") : canary.status]} ${figures}`;
}
