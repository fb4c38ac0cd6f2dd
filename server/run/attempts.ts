import { beats, progressOf, type Progress } from "./progress";
import type { Verdict } from "./records";
import type { RunState, Verification } from "./state";
import { standingVerification, verdictOf } from "./verdict";

export interface MeasuredAttempt {
  attempt: number;
  tree: string;
  progress: Progress;
}

export interface Attempt {
  attempt: number;
  /** Its files when it was verified, or as it left them. */
  tree: string;
  /** Null, like `progress` and `verification`, when it has not been verified. */
  verdict: Verdict | null;
  progress: Progress | null;
  /** It beat every attempt before it. The first one sets the mark. */
  improved: boolean;
  /** No attempt beat it, and no later one equalled it. */
  best: boolean;
  verification: Verification | null;
}

/** Every verified attempt, oldest first. */
export function measuredAttempts({
  contract,
  verifications,
}: RunState): (MeasuredAttempt & { improved: boolean; verification: Verification })[] {
  let best: Progress | undefined;
  // A message from a person can make an attempt go on after a verification. Its last one counts.
  const last = verifications.filter(({ attempt }, index) => verifications[index + 1]?.attempt !== attempt);
  return last.map((verification) => {
    const progress = progressOf(contract, verification);
    const improved = !best || beats(progress, best);
    if (improved) best = progress;
    return { attempt: verification.attempt, tree: verification.tree, progress, improved, verification };
  });
}

export function attemptsOf(run: RunState): Attempt[] {
  const measured = measuredAttempts(run);
  const best = bestOf(measured);
  const verified = measured.map((each): Attempt => ({
    ...each,
    verdict: verdictOf(run.contract, each.verification),
    best: each === best,
  }));
  if (run.attempt === (verified.at(-1)?.attempt ?? 0)) return verified;
  const unmeasured = { verdict: null, progress: null, improved: false, best: false, verification: null };
  return [...verified, { attempt: run.attempt, tree: run.recovery.taken?.lastTree ?? run.tree, ...unmeasured }];
}

/** The attempt that a stopped run offers: it passed something, and its last files did worse or were never checked. */
export function offeredAttempt(run: RunState): MeasuredAttempt | undefined {
  if (!run.outcomes.at(-1)?.stop || run.recovery.taken) return undefined;
  const best = bestOf(measuredAttempts(run));
  if (!best) return undefined;
  const { attempt, tree, progress } = best;
  const last = standingVerification(run);
  if (progress.checks.passed + progress.tests.passed + progress.sentences.held === 0) return undefined;
  return !last || beats(progress, progressOf(run.contract, last)) ? { attempt, tree, progress } : undefined;
}

function bestOf<Each extends MeasuredAttempt>(attempts: Each[]): Each | undefined {
  return attempts.reduce<Each | undefined>(
    (best, each) => (best && beats(best.progress, each.progress) ? best : each),
    undefined,
  );
}
