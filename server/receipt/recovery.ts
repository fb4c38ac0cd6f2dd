import { offeredAttempt, type MeasuredAttempt } from "@/server/run/attempts";
import { describeProgress, progressOf } from "@/server/run/progress";
import type { RunState } from "@/server/run/state";
import { standingVerification } from "@/server/run/verdict";
import { counted } from "./figures";

/** Each is absent when it does not apply. */
export interface RecoveryFacts {
  /** The model that took the turns from `fromTurn` on. */
  fallback?: { id: string; scripted: boolean; fromTurn: number };
  /** An attempt that measured better than the files which this receipt describes. */
  bestAttempt?: MeasuredAttempt;
  /** This receipt describes that attempt, which a reviewer took in place of the run's last files. */
  takenAttempt?: number;
}

export function recoveryFactsOf(run: RunState): RecoveryFacts {
  const { fallback } = run;
  const { fallbackFrom: fromTurn, taken } = run.recovery;
  const bestAttempt = offeredAttempt(run);
  return {
    ...(fallback && fromTurn && { fallback: { id: fallback.id, scripted: fallback.scripted, fromTurn } }),
    ...(bestAttempt && { bestAttempt }),
    ...(taken && { takenAttempt: taken.attempt }),
  };
}

export function recoveryRisks(run: RunState): string[] {
  const { fallback, bestAttempt, takenAttempt } = recoveryFactsOf(run);
  const risks: string[] = [];
  if (bestAttempt) {
    const { attempt, progress } = bestAttempt;
    const last = standingVerification(run);
    const these = last
      ? `These files did worse: ${describeProgress(progressOf(run.contract, last))}`
      : "These files were not verified";
    risks.push(
      `Attempt ${attempt} measured best: ${describeProgress(progress)}. ${these}. "belay accept ${run.runId} --attempt ${attempt}" takes that attempt instead.`,
    );
  }
  if (takenAttempt) {
    risks.push(
      `The files and evidence are those of attempt ${takenAttempt} of ${run.attempt}. Decisions, approvals, effects and cost are the whole run's.`,
    );
  }
  if (fallback) {
    const scripted = fallback.scripted ? ", which is scripted," : "";
    risks.push(
      `${run.model?.id} did not answer, so the fallback ${fallback.id}${scripted} took over at turn ${fallback.fromTurn}.`,
    );
  }
  const { failedSummaries } = run.context;
  if (failedSummaries > 0) {
    risks.push(
      `The summariser failed at ${counted(failedSummaries, "compaction")}, so the agent went on with only a list of those turns' calls.`,
    );
  }
  return risks;
}
