import { CHANGES_IN_EVENT } from "@/server/gateway/checkpoint";
import type { Checkpoint } from "@/server/run/values";
import type { Files } from "@/server/workflow/events";
import type { WorkflowRun } from "@/server/workflow/moves";
import { roundOfRun } from "@/server/workflow/state";
import { mergeTrees } from "@/server/workspace/git/merge";
import { saveTreePack } from "@/server/workspace/git/packs";
import type { SnapshotStore } from "@/server/workspace/store";
import { loadFilesOf } from "../adopt-files";
import type { Parenting } from "../children";

const MAX_CONFLICTS = 100;

/** The workflow's store, with these trees in it too. */
export function storeWith({ bench }: Parenting, trees: Checkpoint[]): Promise<SnapshotStore> {
  return loadFilesOf(bench, { checkpoints: trees });
}

/** A tree that any run can rebuild from the workflow's base alone. */
export async function saveTree({ objects, blobs, base }: SnapshotStore, tree: string): Promise<Checkpoint> {
  return { tree, packs: tree === base.tree ? [] : await saveTreePack(objects, tree, blobs, base.tree) };
}

/** Makes a tree the one that the workflow's own diff shows. */
export async function showTree(parenting: Parenting, { tree, packs }: Checkpoint): Promise<void> {
  const { lease, bench } = parenting;
  if (tree === lease.run.tree) return;
  const checkpoint = { tree, packs };
  const changes = await (await storeWith(parenting, [checkpoint])).changes(lease.run.tree, tree);
  await bench.moveTo(tree);
  const [first, total] = [changes.slice(0, CHANGES_IN_EVENT), changes.length];
  lease.record({ type: "workspace.changed", checkpoint, changes: first, total, unapproved: [] });
}

/** Applies to `onto` the changes of each run that it lacks, in the order of `parts`. */
export async function joinTrees(parenting: Parenting, run: WorkflowRun, onto: Files, parts: string[]): Promise<void> {
  const { workflow } = run;
  const merged = { tree: onto.tree, parts: [...onto.parts] };
  const store = await storeWith(parenting, [onto]);
  let clash: { runId: string; paths: string[] } | undefined;
  for (const runId of parts.filter((each) => !onto.parts.includes(each))) {
    const [got, made] = [roundOfRun(workflow, runId)?.input, workflow.results[runId]?.handsOn];
    if (!got || !made) throw new Error(`${runId} is no finished stage of ${run.runId}.`);
    await storeWith(parenting, [got, made]);
    const result = await mergeTrees(store.objects, { ours: merged.tree, base: got.tree, theirs: made.tree });
    if ("conflicts" in result) {
      clash = { runId, paths: result.conflicts.slice(0, MAX_CONFLICTS) };
      break;
    }
    merged.tree = result.tree;
    merged.parts.push(runId);
  }
  const files = { ...merged, ...(await saveTree(store, merged.tree)) };
  parenting.lease.record({ type: "workflow.joined", parts, files, clash });
  if (!clash) await showTree(parenting, files);
}
