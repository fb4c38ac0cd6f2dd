import { commitMessageOf } from "@/server/engine/delivery";
import { crashPoint } from "@/server/machine/crash-points";
import { createBranch } from "@/server/workspace/deliver";
import type { Job, Next } from "./job";
import { reasonToEnd, untilCleared } from "./standing";
import { requireSendable, subjectOf } from "./subject";
import { patchFile, treeOf } from "./trees";

/** One step of a patch file, or of a branch in the local source. Both sit on the base that the run started from. */
export async function stepOnServer(job: Job, to: "patch" | "branch"): Promise<Next> {
  const subject = await subjectOf(job);
  const reason = await reasonToEnd(job, subject);
  if (reason) return job.move(reason);
  const waiting = await untilCleared(job, subject, { dueInMs: null });
  if (waiting !== "cleared") return waiting;
  await requireSendable(job, subject);
  const { run, work } = subject;
  const store = await job.snapshots(work);
  const text = commitMessageOf(run);
  if (to === "patch") {
    const bytes = await patchFile(store.objects, work, { text, at: run.finished?.at ?? run.createdAt });
    return job.move({ kind: "delivered", patch: await job.journal.blobs.put(bytes) });
  }
  const branch = `belay/${run.runId}`;
  await job.intend({ effect: "branch" });
  // It finds the branch that an earlier try, or accepting the run, has made.
  const { commit } = await createBranch({ store, base: work.base, tree: treeOf(work), branch, message: text });
  crashPoint("delivery.after_branch");
  return job.move({ kind: "delivered", branch, commit });
}
