import { CHANGES_IN_EVENT } from "@/server/gateway/checkpoint";
import type { Recorder } from "@/server/journal/lease";
import type { RunState } from "@/server/run/state";
import { loadPacks, saveTreePack } from "@/server/workspace/git/packs";
import type { SnapshotStore } from "@/server/workspace/store";
import type { Workbench } from "./workbench";

/** Makes a child's last files the run's next checkpoint, and says how many changed. */
export async function adoptFiles(
  { lease, bench }: { lease: Recorder; bench: Workbench },
  child: RunState,
): Promise<number> {
  const { tree, unapprovedPaths, deletedFiles } = child;
  const before = lease.run.tree;
  if (tree === before) return 0;
  const store = await loadFilesOf(bench, child);
  const { objects, blobs } = store;
  // One pack of its own, so that the run's files can be rebuilt from its journal alone.
  const checkpoint = { tree, packs: await saveTreePack(objects, tree, blobs, before) };
  const changes = await store.changes(before, tree);
  await bench.moveTo(tree);
  lease.record({
    type: "workspace.changed",
    checkpoint,
    changes: changes.slice(0, CHANGES_IN_EVENT),
    total: changes.length,
    unapproved: unapprovedPaths,
    deleted: deletedFiles,
  });
  return changes.length;
}

/** The run's store, with the objects of a child's checkpoints in it too. */
export async function loadFilesOf(
  bench: Workbench,
  { checkpoints }: Pick<RunState, "checkpoints">,
): Promise<SnapshotStore> {
  const store = await bench.store();
  const later = checkpoints.map(({ packs }) => packs);
  await loadPacks(store.objects, store.base.packs, later, store.blobs);
  return store;
}
