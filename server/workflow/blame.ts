import type { Stop, Verdict } from "@/server/run/records";

// A diagnosis finds the stage that decided a workflow by these words, in stored journals too, so they never change.
export const stageEnded = (stage: string, verdict: Verdict): string => `The stage ${stage} ${verdict}.`;
export const stageFailsOnMerge = (stage: string): string => `The checks of ${stage} fail on the final files.`;

export function blamesStage(stop: Stop | null | undefined, stage: string, verdict: Verdict | null): boolean {
  return verdict !== null && !!stop?.detail.startsWith(stageEnded(stage, verdict));
}

export function blamesMerge(stop: Stop | null | undefined, stage: string): boolean {
  return !!stop?.detail.startsWith(stageFailsOnMerge(stage));
}
