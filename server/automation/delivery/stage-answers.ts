import { ForgeError } from "@/server/forge/errors";
import { BelayError } from "@/server/base/errors";
import { answerAction, waitForPerson } from "@/server/journal/actions";
import { crashPoint } from "@/server/machine/crash-points";
import { receiptDeliveryOf } from "@/server/receipt/deliveries";
import { resultRunOf, type Delivery } from "@/server/run/delivery";
import type { Base } from "@/server/run/values";
import type { ActionAnswer } from "@/server/workflow/events";
import { captureCommittedTree } from "@/server/workspace/capture/committed-tree";
import type { Job } from "./job";
import { standingWork } from "./propose";
import { Remote } from "./remote";
import { subjectOf } from "./subject";
import { treeOf, workspaceAt } from "./trees";
import { QUICK_TRIES } from "./views";

/** Tells the stage that waits for the delivery what came of it, or whom it waits for. Safe to repeat. */
export async function tellStage(job: Job): Promise<void> {
  const { journal, delivery } = job;
  const { request, end, sentBack, wait } = delivery;
  if (!request || (await job.stageStatus()) !== "pending") return;
  if (!end && sentBack === undefined && wait !== "forge") return waitForPerson(journal, request.id, whatForPerson(job));
  const ok = end ? end.kind !== "closed" : sentBack === undefined;
  const detail = (!end && sentBack) || receiptDeliveryOf(delivery).detail;
  const base = await mergedBase(job);
  crashPoint("delivery.before_answer");
  await answerAction(journal, { requestId: request.id, ok, detail, outputs: outputsOf(delivery), base });
}

function outputsOf(delivery: Delivery): ActionAnswer["outputs"] {
  const { url, number, commit, branch } = receiptDeliveryOf(delivery);
  const known = Object.entries({ url, number, commit, branch }).flatMap(([name, value]) =>
    value ? [[name, value]] : [],
  );
  return {
    ...Object.fromEntries(known),
    ...(delivery.ask.kind === "result" && { merged: delivery.end?.kind === "merged" }),
  };
}

function whatForPerson({ delivery, row }: Job): string | null {
  const { id, blocked, wait, deferred, pull } = delivery;
  if (blocked !== undefined) return `Next: belay delivery retry ${id}, or belay delivery abandon ${id}. ${blocked}`;
  if (deferred !== undefined) return row.failures >= QUICK_TRIES ? receiptDeliveryOf(delivery).detail : null;
  if (wait === "hold") return receiptDeliveryOf(delivery).detail;
  const runId = resultRunOf(delivery);
  return wait === "acceptance"
    ? `${pull?.url} waits for a review: belay accept ${runId}, or belay reject ${runId} --reason TEXT`
    : null;
}

/** The merged commit, for the stages that start from it. */
async function mergedBase(job: Job): Promise<Base | undefined> {
  const { end, ask } = job.delivery;
  if (end?.kind !== "merged" || ask.kind !== "result") return undefined;
  try {
    const work = standingWork(await subjectOf(job));
    const { objects, blobs } = await job.snapshots(work);
    let tree = treeOf(work);
    // What someone merged on the forge may be any tree.
    if (end.by !== undefined) {
      const remote = new Remote(job.settings, (await job.forge()).forge, await job.folder("remote"));
      await remote.fetchCommit(objects, end.commit);
      tree = await workspaceAt(objects, end.commit, work.base);
    }
    return { ...work.base, commit: end.commit, ...(await captureCommittedTree(objects, tree, [], blobs)) };
  } catch (error) {
    // Those stages then end unverified.
    if (error instanceof BelayError || (error instanceof ForgeError && !error.retry)) return undefined;
    throw error;
  }
}
