import { requireUnpruned } from "@/server/journal/pruned";
import { listed } from "@/server/receipt/not-verified";
import { resultRunOf, type Delivery, type MoveOf } from "@/server/run/delivery";
import type { Work } from "@/server/run/delivery-events";
import { unapprovedChanges, type RunState } from "@/server/run/state";
import { filesWithNewSecrets } from "@/server/secrets/shown-patch";
import { openVault } from "@/server/secrets/vault";
import { isWithin } from "@/server/workspace/paths";
import { Blocked, type Job } from "./job";
import { deliveryIn, findDelivery } from "./rows";
import { reversed, SIDES, treeOf } from "./trees";
import { wordingOfResult, wordingOfRevert, type Wording } from "./words";

const MARKER = new RegExp(`^(<{7} ${SIDES.ours}|>{7} ${SIDES.theirs})\\b`, "m");

/** The change that is on its way, and what is known of it. */
export interface Subject {
  /** For a revert, the run whose result it undoes. */
  run: RunState;
  /** As it was verified, before any rebase. */
  work: Work;
  /** That work on a later head of the target. */
  rebased: MoveOf<"rebased"> | undefined;
  /** The runs whose checks must pass again on a moved target. */
  judges: RunState[];
  isVerified: boolean;
  /** It may leave Belay. */
  isCleared: boolean;
  /** It may be merged. */
  isAccepted: boolean;
  wording(repository: string | null): Wording;
}

export async function subjectOf(job: Job): Promise<Subject> {
  const { ask, followUps, rebased } = job.delivery;
  if (ask.kind === "revert") return revertOf(job, ask);
  const runId = resultRunOf(job.delivery);
  if (ask.kind !== "result" || !runId) throw new Error(`The delivery ${job.row.id} has no files.`);
  const run = await job.run(runId);
  const earlier = await Promise.all((run.stage?.earlier ?? []).map((each) => job.run(each.runId)));
  const isVerified = [run, ...earlier].every(({ outcomes }) => outcomes.at(-1)?.verdict === "verified");
  const { review } = run;
  const isAccepted = review?.decision === "accepted" && (isVerified || review.by.kind !== "dial");
  const isAskedFor = ask.asItIs === true && followUps.every(({ because }) => because === "loop");
  return {
    run,
    work: workOf(run),
    // A reviewer may have taken another attempt since, or a raised budget may have reopened the run.
    rebased: rebased?.tree === run.tree ? rebased : undefined,
    // A run that checks a stage again stands for that stage.
    judges: [...earlier.filter(({ stage }) => stage?.name !== run.stage?.name), run],
    isVerified,
    isCleared: run.finished !== null && (isVerified || isAccepted || isAskedFor),
    isAccepted,
    wording: (repository) => wordingOfResult(run, earlier, repository, isVerified),
  };
}

function workOf({ base, checkpoints, tree }: RunState): Work {
  const isLast = treeOf({ base, checkpoints }) === tree;
  return { base, checkpoints: isLast ? checkpoints : [...checkpoints, { tree, packs: [] }] };
}

async function revertOf(job: Job, ask: Extract<Delivery["ask"], { kind: "revert" }>): Promise<Subject> {
  const merged = deliveryIn(await findDelivery(job.journal, ask.of));
  const runId = merged && resultRunOf(merged);
  if (!merged || !runId) throw new Error(`${ask.of} delivered no result.`);
  const run = await job.run(runId);
  return {
    run,
    work: reversed(merged.rebased?.tree === run.tree ? merged.rebased.work : workOf(run)),
    rebased: job.delivery.rebased,
    judges: [],
    isVerified: false,
    isCleared: true,
    isAccepted: false,
    wording: () => wordingOfRevert(run, ask.commit, ask.reason),
  };
}

/** Refuses a result that must not leave Belay, whoever asks. */
export async function requireSendable(job: Job, { run, work }: Subject): Promise<void> {
  const { runId } = run;
  await requireUnpruned(job.journal.database.prisma, runId, "it can no longer be delivered");
  if (job.delivery.ask.kind === "revert") return;
  const unapproved = run.attested && !run.stage && run.review ? [] : unapprovedChanges(run);
  if (unapproved.length > 0)
    throw new Blocked(`${runId} changed ${listed(unapproved)} without the approval that it needs.`);
  const [store, tree] = [await job.snapshots(work), treeOf(work)];
  const changes = run.finished?.changes ?? [];
  const hidden = changes.find(({ path }) =>
    work.base.withheld?.some((each) => isWithin(path, each) || isWithin(each, path)),
  );
  if (hidden) throw new Blocked(`${runId} wrote ${hidden.path}, where the source keeps hidden files.`);
  if (job.delivery.followUps.some(({ because }) => because === "conflict")) {
    for (const { path } of changes) {
      const text = Buffer.from((await store.readFile(tree, path)) ?? []).toString("latin1");
      if (MARKER.test(text))
        throw new Blocked(`${runId} left conflict markers in ${path}. Request changes, or abandon this.`);
    }
  }
  const { redactor } = await openVault(job.settings, job.journal.database, run);
  const [found] = redactor.isEmpty ? [] : await filesWithNewSecrets(store, { tree, changes }, redactor);
  const secret = found ?? run.finished?.secretFiles?.[0];
  if (secret)
    throw new Blocked(`${secret.path} holds the secret ${secret.secret}, so the result does not leave Belay.`);
}
