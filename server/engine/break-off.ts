import { BelayError, codeOf, messageOf } from "@/server/base/errors";
import { isOutage } from "@/server/base/outage";
import { DatabaseGone } from "@/server/database/outlast";
import { LeaseLost, type Lease } from "@/server/journal/lease";
import { namingFullDisk } from "@/server/machine/full-disk";
import { log } from "@/server/machine/log";

export const FIRST_PAUSE_MS = 5000;
const MAX_PAUSE_MS = 30 * 60_000;

/** Ends a lease whose step did not, and says when the run is next due. */
export async function breakOff(
  lease: Lease,
  error: unknown,
  shutdown: AbortSignal,
  home: string,
): Promise<number | null> {
  try {
    await saveFinishedSteps(lease, error);
    if (shutdown.aborted || lease.lost.aborted) return 0;
    // Other connections break with the same errors, and trying those again at once could go on for ever.
    if (isOutage(error) && (await lease.sawOutage())) return 0;
    return await interrupt(lease, namingFullDisk(error, home));
  } catch (failure) {
    if (failure instanceof LeaseLost) return 0;
    if (failure instanceof DatabaseGone) lease.abandon();
    throw namingFullDisk(failure, home);
  }
}

/** The step that failed is forgotten. Those before it stand, and one of them may be a reply that was paid for. */
async function saveFinishedSteps(lease: Lease, error: unknown): Promise<void> {
  try {
    lease.rollBack("step");
    if (error instanceof DatabaseGone) throw error;
    if (!lease.lost.aborted) await lease.commit();
  } catch (failure) {
    // Otherwise storing them may be the very thing that failed, and the caller reports that.
    if (failure instanceof DatabaseGone) throw failure;
  } finally {
    lease.rollBack();
  }
}

/** A fault of Belay or its machine is no verdict on the agent, so the run stays open and is tried again later. */
async function interrupt(lease: Lease, error: unknown): Promise<number | null> {
  const { runId, interruptions, finished } = lease.run;
  // A failure of the system or the database has a code and explains itself. Anything else is a bug, and needs its stack.
  if (!(error instanceof BelayError) && codeOf(error) === undefined)
    log.warn({ err: error, runId }, "A run was interrupted.");
  if (finished) return null;
  // The lease's own event may have been rolled back, and without it the wait before would count as work.
  lease.record({ type: "run.leased", epoch: lease.epoch });
  lease.record({ type: "run.interrupted", message: messageOf(error) });
  await lease.commit();
  return Math.min(FIRST_PAUSE_MS * 2 ** interruptions, MAX_PAUSE_MS);
}
