import type { Change, Checkpoint } from "@/server/run/values";
import { writeTree } from "./git/objects";
import { saveDeltaPack } from "./git/packs";
import { applyEdits, leafAt, leavesOf, sameLeaf, type Leaf, type Tree } from "./git/tree";
import { ancestorsOf, fromRaw, type RawPath } from "./paths";
import type { SnapshotStore } from "./store";

export interface Snapshot {
  tree: Tree;
  checkpoint: Checkpoint;
  changes: Change[];
}

/** Builds the tree after edits whose blobs the store has, and saves what is new. Undefined when nothing differs. */
export async function saveSnapshot(
  store: SnapshotStore,
  previous: Tree,
  edits: Map<RawPath, Leaf | undefined>,
): Promise<Snapshot | undefined> {
  if (edits.size === 0) return undefined;
  const added = new Map<string, RawPath>();
  const tree = applyEdits(previous, edits, (content, path) => {
    const id = writeTree(store.objects, content);
    added.set(id, path);
    return id;
  });
  if (tree.id === previous.id) return undefined;

  // A new path also displaces a folder of its name, or a file with the name of one of its folders.
  const touched = [...edits.keys()];
  const before = leavesOf(previous, touched);
  const after = leavesOf(tree, touched);
  const storedIds = new Set([...before.values()].map((leaf) => leaf.id));
  for (const [path, leaf] of after) if (!storedIds.has(leaf.id)) added.set(leaf.id, path);
  const packs = await saveDeltaPack(store.objects, previous.id, added, store.blobs);

  const displacesFile = touched.flatMap(ancestorsOf).some((path) => leafAt(previous, path));
  const mayRename = displacesFile || [...before.keys()].some((path) => !after.has(path));
  const changes = mayRename ? await store.changes(previous.id, tree.id) : writtenFiles(before, after);
  return { tree, checkpoint: { tree: tree.id, packs }, changes };
}

function writtenFiles(before: Map<RawPath, Leaf>, after: Map<RawPath, Leaf>): Change[] {
  const written = [...after.keys()].filter((path) => !sameLeaf(before.get(path), after.get(path))).sort();
  return written.map((path) => ({ path: fromRaw(path), change: before.has(path) ? "modified" : "added" }));
}
