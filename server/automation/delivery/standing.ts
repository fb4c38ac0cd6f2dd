import { describeMove } from "@/server/receipt/deliveries";
import type { MoveOf } from "@/server/run/delivery";
import type { Review } from "@/server/run/records";
import type { Job, Next } from "./job";
import type { Rest } from "./lease";
import type { Subject } from "./subject";
import { treeOf } from "./trees";

/** Why nothing more is to be delivered, if that is so. */
export async function reasonToEnd(job: Job, subject?: Subject): Promise<MoveOf<"closed" | "emptied"> | undefined> {
  const { abandoned, ask } = job.delivery;
  if (abandoned) return { kind: "closed", detail: describeMove(abandoned) };
  const { request, sentBack, pull } = job.delivery;
  if (request) {
    if ((await job.stageStatus()) === "withdrawn") return { kind: "closed", detail: "Its workflow was cancelled." };
    const { finished, review } = await job.run(request.workflowId);
    if (review?.decision === "rejected" && ask.kind === "result") return rejection(request.workflowId, review);
    if (finished && sentBack !== undefined && !pull) return { kind: "closed", detail: sentBack };
  }
  if (!subject || ask.kind !== "result") return undefined;
  const { run, work, isCleared } = subject;
  if (run.review?.decision === "rejected") return rejection(run.runId, run.review);
  if (run.audit?.decision === "rejected") {
    return { kind: "closed", detail: `${run.audit.by.name} rejected ${run.runId} in its audit.` };
  }
  if (!isCleared || run.review?.followUp || treeOf(work) !== work.base.tree) return undefined;
  return { kind: "emptied", detail: `${run.runId} changed no file, so there is nothing to deliver.` };
}

function rejection(runId: string, { by, reason }: Review): MoveOf<"closed"> {
  return { kind: "closed", detail: `${by.name} rejected ${runId}${reason ? `: ${reason}` : "."}` };
}

/** Goes on to the follow-up of a result that a reviewer sent back, and waits for one that may not leave yet. */
export async function untilCleared(job: Job, { run, isCleared }: Subject, rest: Rest): Promise<Next | "cleared"> {
  const { ask, blocked, request, sentBack } = job.delivery;
  if (ask.kind === "result" && run.review?.followUp) {
    const detail = `${run.review.by.name} requested changes.`;
    return job.move({ kind: "followed_up", runId: run.review.followUp, because: "review", detail });
  }
  if (blocked !== undefined) return rest;
  if (request && sentBack !== undefined) {
    return job.wait((await job.run(request.workflowId)).finished ? "forge" : "loop", rest);
  }
  return isCleared ? "cleared" : job.wait("verdict", rest);
}
