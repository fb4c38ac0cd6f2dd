import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import type { Alongside } from "@/server/journal/append-once";
import { refuseChild } from "@/server/journal/family";
import type { Journal } from "@/server/journal/journal";
import { requireUnpruned } from "@/server/journal/pruned";
import { reviewTimeOf } from "@/server/journal/review-time";
import type { Settings } from "@/server/machine/settings";
import { approvalSentencesOf, needingPerson } from "@/server/receipt/approval-sentences";
import { listed } from "@/server/receipt/not-verified";
import { REVIEW_WORDS } from "@/server/run/follow-up";
import type { Review } from "@/server/run/records";
import { unapprovedChanges, type RunState } from "@/server/run/state";
import { createBranch } from "@/server/workspace/deliver";
import { commitMessageOf } from "./delivery";
import { leaseFinished } from "./lease-finished";
import { withSnapshots } from "./snapshots";
import { takeAttempt } from "./take-attempt";
import { requireOffered } from "./workflow/review";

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
