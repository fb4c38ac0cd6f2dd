import { namesOf, type RawPath } from "../paths";
import { emptyTree, readTree, writeTree, type Objects } from "./objects";
import { applyEdits, isTree, type Leaf, type Tree } from "./tree";

// These read only the folders on the way to a path, so they are safe on a tree whose size nobody has checked.

/** Stands for a folder of which only the id is needed. */
export function folderEntry(id: string): Tree {
  return { id, entries: new Map() };
}

/** What the tree has at the path. A folder comes without its entries, and no symlink is followed. */
export async function lookUp(objects: Objects, tree: string, path: RawPath): Promise<Leaf | Tree | undefined> {
  let entry: Leaf | Tree | undefined = folderEntry(tree);
  for (const name of namesOf(path)) {
    entry = isTree(entry) ? (await readTree(objects, entry.id, "top")).entries.get(name) : undefined;
  }
  return entry;
}

/** The tree with `entry` at the path. Undefined removes what is there, and the folders that this leaves empty. */
export async function graft(
  objects: Objects,
  tree: string,
  path: RawPath,
  entry: Leaf | Tree | undefined,
): Promise<string> {
  const empty = emptyTree(objects.hash).id;
  const [name, ...rest] = namesOf(path);
  if (name === undefined) return entry?.id ?? empty;
  const top = await readTree(objects, tree, "top");
  const child = top.entries.get(name);
  if (!entry && (rest.length > 0 ? !isTree(child) : !child)) return tree;
  const replacement =
    rest.length > 0
      ? folderEntry(await graft(objects, isTree(child) ? child.id : empty, rest.join("/"), entry))
      : entry;
  const edits = new Map([[name, replacement?.id === empty ? undefined : replacement]]);
  return applyEdits(top, edits, (content) => writeTree(objects, content)).id;
}

export async function withoutPaths(objects: Objects, tree: string, paths: RawPath[]): Promise<string> {
  let result = tree;
  for (const path of paths) result = await graft(objects, result, path, undefined);
  return result;
}
