import { crashPoint } from "@/server/machine/crash-points";
import { shortCommit } from "@/server/receipt/deliveries";
import { counted } from "@/server/receipt/figures";
import { listed } from "@/server/receipt/not-verified";
import type { Place, Work } from "@/server/run/delivery-events";
import { askGit } from "@/server/workspace/git/command";
import type { SnapshotStore } from "@/server/workspace/store";
import { handBack } from "./follow-up";
import { Blocked, type Job } from "./job";
import type { Remote } from "./remote";
import { requireSendable, type Subject } from "./subject";
import { commitOn, rebase, treeOf, workspaceAt } from "./trees";
import { startVerifiers } from "./verify-again";

/** How far the target may have moved during a verification, for a branch that need not be on its very head. */
const LAG_COMMITS = 20;

export interface Trip {
  job: Job;
  subject: Subject;
  place: Place;
  remote: Remote;
}

/** The work that the last verification saw. */
export function standingWork({ rebased, work }: Subject): Work {
  return rebased?.work ?? work;
}

/**
 * Pushes the verified tree as one commit on the target, if the target's workspace is the base that it was verified on.
 * If not, it rebases and has that verified. `already`: the target has the change.
 */
export async function propose(trip: Trip, isToMerge: boolean): Promise<"already" | undefined> {
  const { job, subject, place, remote } = trip;
  const { pushed } = job.delivery;
  await requireSendable(job, subject);
  const work = standingWork(subject);
  const store = await job.snapshots(work);
  const { objects } = store;
  const earlier = isToMerge ? undefined : subject.rebased?.onto;
  const head = await remote.fetch(objects, place.target, earlier ? LAG_COMMITS : 1);
  const parent = earlier && (await askGit(objects.context, ["cat-file", "-t", earlier])) ? earlier : head;
  const tree = await workspaceAt(objects, parent, work.base);
  if (tree !== work.base.tree) return rebaseOnto(trip, store, { commit: parent, tree });

  const message = {
    text: subject.wording(place.repository).message,
    at: subject.run.finished?.at ?? subject.run.createdAt,
  };
  const proposal = { commit: await commitOn(objects, parent, work, message), parent, tree: treeOf(work) };
  await job.intend({ effect: "push", ...proposal });
  const isPushed = await remote.push(objects, place.branch, { from: pushed?.commit, to: proposal.commit });
  crashPoint("delivery.after_push");
  if (!isPushed) throw foreignPush(place, (await remote.heads(place.branch)).get(place.branch));
  return job.move({ kind: "pushed", ...proposal });
}

export function foreignPush({ branch }: Place, head: string | undefined): Blocked {
  if (head === undefined)
    return new Blocked(`Someone deleted ${branch}. Restore it, or abandon this and deliver again.`);
  return new Blocked(
    `Someone else pushed ${shortCommit(head)} to ${branch}. Belay neither overwrites nor merges what it has not verified. Finish it on the forge, or put the branch back and retry.`,
  );
}

async function rebaseOnto(
  { job, subject, place }: Trip,
  store: SnapshotStore,
  onto: { commit: string; tree: string },
): Promise<"already" | undefined> {
  const { ask, rounds } = job.delivery;
  if (ask.kind === "result" && rounds >= ask.terms.rounds) {
    const again = rounds === 0 ? ', and "rounds" is 0' : ` again, after ${counted(rounds, "rebase")}`;
    throw new Blocked(`${place.target} has moved${again}.`);
  }
  const { work, clashes } = await rebase(store, subject.work, onto);
  if (clashes.length > 0) {
    const detail = `It clashes with ${place.target} at ${shortCommit(onto.commit)}, in ${listed(clashes)}.`;
    return handBack(job, subject, { detail, work, paths: clashes });
  }
  if (treeOf(work) === work.base.tree) return "already";
  await job.confirm();
  const runIds = await startVerifiers(job, subject, work);
  crashPoint("delivery.after_verifiers");
  return job.move({ kind: "rebased", tree: treeOf(subject.work), onto: onto.commit, work, runIds });
}
