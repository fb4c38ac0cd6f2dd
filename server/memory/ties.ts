import { normalisePath } from "@/server/policy/paths";
import type { FileTie } from "@/server/run/records";
import { withoutMount } from "@/server/workspace/files/resolve";
import { entryAt, leafAt } from "@/server/workspace/git/tree";
import { treePath } from "@/server/workspace/paths";
import type { SnapshotStore } from "@/server/workspace/store";

export const MAX_TIES = 10;
const MAX_PATH_CHARACTERS = 500;

/** The files of a run at one moment. They are read only when something is tied to them. */
export interface Snapshot {
  store: SnapshotStore;
  tree: string;
}

/** Ties to the files or folders as they are now, or the first path that the run's tree does not have. */
export async function tiesTo({ store, tree }: Snapshot, paths: string[]): Promise<FileTie[] | { missing: string }> {
  const ties: FileTie[] = [];
  for (const written of paths) {
    const path = normalisePath(withoutMount(written));
    const entry = path === undefined ? undefined : entryAt(await store.readTree(tree), treePath(path));
    if (path === undefined || !entry) return { missing: written };
    ties.push({ path, id: entry.id });
  }
  return ties;
}

/** Ties to the files that a text names by their whole path. */
export async function tiesIn({ store, tree }: Snapshot, text: string): Promise<FileTie[]> {
  const words = text.split(/[^\p{L}\p{N}_./@+-]+/u).filter(({ length }) => length <= MAX_PATH_CHARACTERS);
  const paths = words
    .filter((word) => /\w[./]\w/.test(word))
    .map((word) => normalisePath(withoutMount(word.replace(/\.$/, ""))));
  const ties: FileTie[] = [];
  for (const path of new Set(paths)) {
    const leaf = path && leafAt(await store.readTree(tree), treePath(path));
    if (leaf) ties.push({ path, id: leaf.id });
  }
  return ties.slice(0, MAX_TIES);
}

export async function tiesHold({ store, tree }: Snapshot, ties: FileTie[] = []): Promise<boolean> {
  if (ties.length === 0) return true;
  const files = await store.readTree(tree);
  return ties.every(({ path, id }) => entryAt(files, treePath(path))?.id === id);
}
