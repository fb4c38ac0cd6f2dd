import { setTimeout as sleep } from "node:timers/promises";
import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import type { Alongside } from "@/server/journal/append-once";
import { courseOf } from "@/server/journal/control";
import { refuseChild } from "@/server/journal/family";
import type { Journal } from "@/server/journal/journal";
import { Lease } from "@/server/journal/lease";
import { refusePruned, requireUnpruned } from "@/server/journal/pruned";
import { readRun } from "@/server/journal/read";
import { reviewTimeOf } from "@/server/journal/review-time";
import type { Settings } from "@/server/machine/settings";
import { approvalSentencesOf, needingPerson } from "@/server/receipt/approval-sentences";
import { listed } from "@/server/receipt/not-verified";
import { requestBehind, REVIEW_WORDS } from "@/server/run/follow-up";
import { hasAgent } from "@/server/run/outside";
import type { ChangeRequest, Review } from "@/server/run/records";
import { unapprovedChanges, type RunState } from "@/server/run/state";
import { handedOn, requireRoomFor } from "@/server/run/stored-comments";
import type { RunSummary } from "@/server/run/summary";
import { createBranch } from "@/server/workspace/deliver";
import { commitMessageOf } from "./delivery";
import { forkRun } from "./fork";
import { withSnapshots } from "./snapshots";
import { takeAttempt } from "./take-attempt";
import { requireOffered } from "./workflow/review";

const LEASE_TRIES = 600;
const LEASE_RETRY_MS = 100;

/** Records the one review of a finished run. Accepting delivers first, so a failed delivery leaves it open. */
export async function reviewRun(
  settings: Settings,
  journal: Journal,
  runId: string,
  {
    receiptSeq,
    alongside,
    ...ruling
  }: Omit<Review, "delivery"> & { receiptSeq?: number | undefined; alongside?: Alongside },
  attempt?: number,
): Promise<Review> {
  const lease = await leaseFinished(journal, runId);
  try {
    requireUnreviewed(lease.run);
    await requireOffered(journal, lease.run);
    if (receiptSeq !== undefined && receiptSeq !== lease.run.outcomes.at(-1)?.head.seq) {
      throw new BelayError(
        "conflict",
        `${runId} has another receipt than the one you read, so nothing changed. Read it.`,
      );
    }
    const accepts = ruling.decision === "accepted";
    if (accepts) await requireUnpruned(journal.database.prisma, runId, "it can no longer be accepted");
    if (attempt !== undefined) await takeAttempt(settings, journal, lease, { attempt, by: ruling.by });
    const approved = accepts ? sentencesApproved(lease.run, ruling.approved) : undefined;
    const activeMs = ruling.dial ? undefined : await reviewTimeOf(journal.database, runId, ruling.activeMs);
    const delivery = accepts ? await deliver(settings, journal, lease.run) : undefined;
    const review = { ...ruling, approved, activeMs, delivery };
    lease.record({ type: "review.recorded", ...review });
    await lease.commit({ target: runId, attempt, branch: review.delivery?.branch }, alongside);
    return review;
  } finally {
    await lease.release(null);
  }
}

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

async function recordRequest(
  lease: Lease,
  { by, comments, activeMs }: ChangeRequest,
  followUp: string,
): Promise<Review & { followUp: string }> {
  const review = { decision: "changes_requested", by, comments, followUp, activeMs } as const;
  lease.record({ type: "review.recorded", ...review });
  await lease.commit();
  return review;
}

export function requireUnreviewed({ runId, parent, rollback, attested, review, trial }: RunState): void {
  if (parent?.role !== "stage") refuseChild({ id: runId, rootId: parent?.rootId }, "accepted or rejected");
  if (trial)
    throw new BelayError("conflict", `${runId} is a trial of the eval ${trial.evalId}, so it takes no review.`);
  if (rollback) {
    throw new BelayError(
      "conflict",
      `${runId} is a rollback. Each of its calls was put to a person, so it takes no review.`,
    );
  }
  if (attested?.forDelivery) {
    throw new BelayError(
      "conflict",
      `${runId} only verifies ${attested.ref} again, so it takes no review. Review that run.`,
    );
  }
  if (!review) return;
  const next = review.followUp ? ` Review its follow-up, ${review.followUp}.` : "";
  throw new BelayError(
    "conflict",
    `${runId} was already ${REVIEW_WORDS[review.decision]} by ${review.by.name}, so nothing changed.${next}`,
  );
}

/** A follow-up is stored just before the review that names it, and a crash may have come between the two. */
async function recordLostRequest(journal: Journal, lease: Lease): Promise<void> {
  if (lease.run.review) return;
  const forks = await journal.database.prisma.run.findMany({ where: { forkOf: lease.run.runId } });
  const row = forks.find(({ summary }) => (JSON.parse(summary) as RunSummary).followUpOf !== undefined);
  const request = row && requestBehind((await readRun(journal, row)).fork);
  if (row && request) await recordRequest(lease, request, row.id);
}

/** Accepting approves every sentence that needs a person. A reviewer who names them must name them all. */
function sentencesApproved(run: RunState, named: string[] | undefined): string[] | undefined {
  const open = needingPerson(approvalSentencesOf(run)).map(({ text }) => text);
  const missed = open.find((text) => named !== undefined && !named.includes(text));
  if (missed !== undefined) {
    throw new BelayError(
      "conflict",
      `Accepting ${run.runId} also approves "${oneLine(missed)}". Add it to approved, or reject the result.`,
    );
  }
  return open.length > 0 ? open : undefined;
}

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

async function deliver(settings: Settings, journal: Journal, run: RunState): Promise<Review["delivery"]> {
  const { base, runId, tree } = run;
  // Attested work never had the chance to ask, so there the review is the approval.
  const unapproved = run.attested ? [] : unapprovedChanges(run);
  if (unapproved.length > 0) {
    throw new BelayError(
      "conflict",
      `${runId} changed ${listed(unapproved)} without the approval that it needs, so it cannot be accepted. Reject it, or take parts of "belay diff ${runId}".`,
    );
  }
  if (base.kind !== "repository" || base.source === null || base.uploaded) return undefined;
  const branch = `belay/${runId}`;
  const message = commitMessageOf(run);
  const { commit } = await withSnapshots(settings, journal, run, (store) =>
    createBranch({ store, base, tree, branch, message }),
  );
  return { repository: base.source, branch, commit };
}
