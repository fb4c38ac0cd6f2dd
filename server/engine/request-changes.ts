import { BelayError } from "@/server/base/errors";
import type { Journal } from "@/server/journal/journal";
import { refusePruned } from "@/server/journal/pruned";
import { reviewTimeOf } from "@/server/journal/review-time";
import type { Settings } from "@/server/machine/settings";
import { hasAgent } from "@/server/run/outside";
import type { ChangeRequest, Review } from "@/server/run/records";
import type { RunState } from "@/server/run/state";
import { handedOn, requireRoomFor } from "@/server/run/stored-comments";
import { forkRun } from "./fork";
import { leaseFinished, recordRequest } from "./lease-finished";
import { requireUnreviewed } from "./review";

/** The review that sends a result back. A follow-up run goes on from it, under the same contract and base. */
export async function requestChanges(
  settings: Settings,
  journal: Journal,
  given: ChangeRequest,
  secrets: Record<string, string> | undefined,
): Promise<Review & { followUp: string }> {
  const { runId, by } = given;
  const lease = await leaseFinished(journal, runId);
  try {
    const { run } = lease;
    requireUnreviewed(run);
    if (run.workflow || run.stage) {
      const fix = 'Reject it with your reason. A "loop" on a deliver stage hands that to an earlier stage.';
      throw new BelayError("conflict", `No follow-up can go on from ${runId}, since its work is a workflow's. ${fix}`);
    }
    if (!hasAgent(run))
      throw new BelayError("conflict", `${runId} has no agent to make changes. Reject it, and attest the new work.`);
    const row = await journal.database.prisma.run.findUniqueOrThrow({ where: { id: runId } });
    refusePruned(row, "no run can go on from it");
    const request = await withStored(journal, run, given);
    const followUp = await forkRun(settings, journal, row, { author: by, secrets, review: request });
    return await recordRequest(lease, request, followUp);
  } finally {
    await lease.release(null);
  }
}

/** The request with the comments and the time that reviewers have left on the result. */
async function withStored(
  { database }: Journal,
  { runId, tree }: RunState,
  given: ChangeRequest,
): Promise<ChangeRequest> {
  const stored = await database.prisma.storedComment.findMany({ where: { runId }, orderBy: { number: "asc" } });
  const comments = [...given.comments, ...stored.map((comment) => handedOn(comment, tree))];
  if (comments.length === 0) {
    throw new BelayError("bad_input", `comments: must hold at least one comment, as none is stored on ${runId}`);
  }
  requireRoomFor(comments);
  return { ...given, comments, activeMs: await reviewTimeOf(database, runId, given.activeMs) };
}
