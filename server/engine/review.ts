import { setTimeout as sleep } from "node:timers/promises";
import { commitMessageOf } from "./delivery";
import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import { courseOf } from "@/server/journal/control";
import { refuseChild } from "@/server/journal/family";
import type { Journal } from "@/server/journal/journal";
import { Lease } from "@/server/journal/lease";
import { requireUnpruned } from "@/server/journal/pruned";
import type { Settings } from "@/server/machine/settings";
import { approvalSentencesOf, needingPerson } from "@/server/receipt/approval-sentences";
import { listed } from "@/server/receipt/not-verified";
import type { Review } from "@/server/run/records";
import { unapprovedChanges, type RunState } from "@/server/run/state";
import { createBranch } from "@/server/workspace/deliver";
import { withSnapshots } from "./snapshots";
import { takeAttempt } from "./take-attempt";

const LEASE_TRIES = 600;
const LEASE_RETRY_MS = 100;

/** Records the one review of a finished run. Accepting delivers first, so a failed delivery leaves it open. */
export async function reviewRun(
  settings: Settings,
  journal: Journal,
  runId: string,
  ruling: Omit<Review, "delivery">,
  attempt?: number,
): Promise<Review> {
  const lease = await leaseFinished(journal, runId);
  try {
    const { run } = lease;
    refuseChild({ id: runId, rootId: run.parent?.rootId }, "accepted or rejected");
    if (run.rollback) {
      throw new BelayError(
        "conflict",
        `${runId} is a rollback. Each of its calls was put to a person, so it takes no review.`,
      );
    }
    if (run.review) {
      throw new BelayError(
        "conflict",
        `${runId} was already ${run.review.decision} by ${run.review.by.name}, so nothing changed.`,
      );
    }
    const accepts = ruling.decision === "accepted";
    if (accepts) await requireUnpruned(journal.database.prisma, runId, "it can no longer be accepted");
    if (attempt !== undefined) await takeAttempt(settings, journal, lease, { attempt, by: ruling.by });
    const approved = accepts ? sentencesApproved(lease.run, ruling.approved) : undefined;
    const review = { ...ruling, approved, delivery: accepts ? await deliver(settings, journal, lease.run) : undefined };
    lease.record({ type: "review.recorded", ...review });
    await lease.commit();
    return review;
  } finally {
    await lease.release(null);
  }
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
    if (lease) return lease;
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
