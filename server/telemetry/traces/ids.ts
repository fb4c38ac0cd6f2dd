import { sha256 } from "@/server/base/digest";

// Ids follow from the journal, so every worker gives a run the same trace, and a span that is sent twice the same id.

/** `runId` is that of the run that a person started. Its children are in its trace. */
export function traceIdOf(runId: string): string {
  return sha256(runId).slice(0, 32);
}

/** `seq` is the event that began the span. A run's own span begins at 1. */
export function spanIdOf(runId: string, seq: number): string {
  return sha256(`${runId} ${seq}`).slice(0, 16);
}
