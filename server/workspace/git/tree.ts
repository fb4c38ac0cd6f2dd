import { childPath, namesOf, rawBytes, type RawPath } from "../paths";

export const MODE = { file: "100644", executable: "100755", symlink: "120000", submodule: "160000" } as const;
const TREE_MODE = "40000";

/** A file, a symlink or a submodule. */
export interface Leaf {
  mode: (typeof MODE)[keyof typeof MODE];
  id: string;
}

/** Never changed once built, so versions of a tree share the folders that they have in common. */
export interface Tree {
  id: string;
  entries: Map<RawPath, Leaf | Tree>;
}

/** What each path is to become. Undefined removes it. */
export type Edits = Map<RawPath, Leaf | Tree | undefined>;

export function isTree(entry: Leaf | Tree | undefined): entry is Tree {
  return entry !== undefined && "entries" in entry;
}

export function sameLeaf(a: Leaf | undefined, b: Leaf | undefined): boolean {
  return a?.id === b?.id && a?.mode === b?.mode;
}

export function entryAt(tree: Tree, path: RawPath): Leaf | Tree | undefined {
  let entry: Leaf | Tree | undefined = tree;
  for (const name of namesOf(path)) entry = isTree(entry) ? entry.entries.get(name) : undefined;
  return entry;
}

export function leafAt(tree: Tree, path: RawPath): Leaf | undefined {
  const entry = entryAt(tree, path);
  return isTree(entry) ? undefined : entry;
}

/** The leaves at or under the given paths. */
export function leavesOf(tree: Tree, paths: RawPath[] = [""]): Map<RawPath, Leaf> {
  const leaves = new Map<RawPath, Leaf>();
  const collect = (entry: Leaf | Tree | undefined, path: RawPath): void => {
    if (isTree(entry)) for (const [name, child] of entry.entries) collect(child, childPath(path, name));
    else if (entry) leaves.set(path, entry);
  };
  for (const path of paths) collect(entryAt(tree, path), path);
  return leaves;
}

/** Rebuilds only the folders above the edits. `save` stores one folder's git object and returns its id. */
export function applyEdits(tree: Tree, edits: Edits, save: (content: Buffer, path: RawPath) => string): Tree {
  const rebuild = (before: Leaf | Tree | undefined, path: RawPath, local: Edits): Tree | undefined => {
    const entries = new Map(isTree(before) ? before.entries : undefined);
    const deeper = new Map<RawPath, Edits>();
    for (const [editPath, entry] of local) {
      const slash = editPath.indexOf("/");
      if (slash !== -1) {
        const name = editPath.slice(0, slash);
        deeper.set(name, (deeper.get(name) ?? new Map()).set(editPath.slice(slash + 1), entry));
      } else if (entry) entries.set(editPath, entry);
      else entries.delete(editPath);
    }
    for (const [name, nested] of deeper) {
      if (local.get(name)) continue;
      const folder = rebuild(entries.get(name), childPath(path, name), nested);
      if (folder) entries.set(name, folder);
      else if (isTree(entries.get(name))) entries.delete(name);
    }
    return entries.size === 0 ? undefined : { id: save(encodeTree(entries), path), entries };
  };
  return rebuild(tree, "", edits) ?? { id: save(Buffer.alloc(0), ""), entries: new Map() };
}

function encodeTree(entries: Tree["entries"]): Buffer {
  // Git orders a folder as if its name ended in a slash.
  const rows = [...entries].map(([name, entry]) => ({ key: isTree(entry) ? `${name}/` : name, name, entry }));
  rows.sort((a, b) => (a.key < b.key ? -1 : 1));
  return Buffer.concat(
    rows.flatMap(({ name, entry }) => [
      rawBytes(`${isTree(entry) ? TREE_MODE : entry.mode} ${name}\0`),
      Buffer.from(entry.id, "hex"),
    ]),
  );
}
