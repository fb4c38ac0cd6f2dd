import { setTimeout as sleep } from "node:timers/promises";
import { BelayError } from "@/server/base/errors";
import { courseOf } from "@/server/journal/control";
import type { Journal } from "@/server/journal/journal";
import { Lease } from "@/server/journal/lease";
import { readRun } from "@/server/journal/read";
import { requestBehind } from "@/server/run/follow-up";
import type { ChangeRequest, Review } from "@/server/run/records";
import type { RunSummary } from "@/server/run/summary";

const LEASE_TRIES = 600;
const LEASE_RETRY_MS = 100;

/** The worker that finished the run, or another reviewer, may hold it a moment longer. */
export async function leaseFinished(journal: Journal, runId: string): Promise<Lease> {
  for (let tries = 0; tries < LEASE_TRIES; tries += 1) {
    const lease = await Lease.take(journal, runId, "finished");
    if (lease) {
      // Before a ruling or a raise too, which would change the result that was sent back.
      await recordLostRequest(journal, lease).catch(async (error: unknown) => {
        await lease.release(null);
        throw error;
      });
      return lease;
    }
    if ((await courseOf(journal.database.prisma, runId)) !== "finished") {
      throw new BelayError(
        "conflict",
        `${runId} has just been reopened, so nothing changed. Wait for its next receipt.`,
      );
    }
    await sleep(LEASE_RETRY_MS);
  }
  throw new BelayError("conflict", `${runId} is busy with another review. Try again in a moment.`);
}

/** A follow-up is stored just before the review that names it, and a crash may have come between the two. */
async function recordLostRequest(journal: Journal, lease: Lease): Promise<void> {
  if (lease.run.review) return;
  const forks = await journal.database.prisma.run.findMany({ where: { forkOf: lease.run.runId } });
  const row = forks.find(({ summary }) => (JSON.parse(summary) as RunSummary).followUpOf !== undefined);
  const request = row && requestBehind((await readRun(journal, row)).fork);
  if (row && request) await recordRequest(lease, request, row.id);
}

export async function recordRequest(
  lease: Lease,
  { by, comments, activeMs }: ChangeRequest,
  followUp: string,
): Promise<Review & { followUp: string }> {
  const review = { decision: "changes_requested", by, comments, followUp, activeMs } as const;
  lease.record({ type: "review.recorded", ...review });
  await lease.commit();
  return review;
}
