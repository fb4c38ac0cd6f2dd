import { mkdtemp, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { removeFolder } from "../folders";
import { ancestorsOf, fromRaw, type RawPath } from "../paths";
import { git, GitError } from "./command";
import { readTree, writeBlob, writeTree, type Objects } from "./objects";
import { applyEdits, leavesOf, MODE, sameLeaf, type Leaf } from "./tree";

type Sides<Each> = Record<"ours" | "base" | "theirs", Each>;

/**
 * Applies to `ours` what `theirs` changed since `base`. It needs no commits, and runs no merge driver. A rename counts
 * as a deletion and an addition, so it conflicts with an edit of that file.
 */
export async function mergeTrees(
  objects: Objects,
  ids: Sides<string>,
): Promise<{ tree: string } | { conflicts: string[] }> {
  const oursTree = await readTree(objects, ids.ours);
  const ours = leavesOf(oursTree);
  const base = leavesOf(await readTree(objects, ids.base));
  const theirs = leavesOf(await readTree(objects, ids.theirs));
  const edits = new Map<RawPath, Leaf | undefined>();
  const conflicts = new Set<RawPath>();
  for (const path of new Set([...base.keys(), ...theirs.keys()])) {
    const sides = { ours: ours.get(path), base: base.get(path), theirs: theirs.get(path) };
    if (sameLeaf(sides.base, sides.theirs) || sameLeaf(sides.ours, sides.theirs)) continue;
    const merged = sameLeaf(sides.ours, sides.base) ? { leaf: sides.theirs } : await mergeFile(objects, sides);
    if (merged) edits.set(path, merged.leaf);
    else conflicts.add(path);
  }

  const kept = new Set([...ours.keys(), ...edits.keys()].filter((path) => !edits.has(path) || edits.get(path)));
  for (const path of kept) {
    for (const folder of ancestorsOf(path)) if (kept.has(folder)) conflicts.add(folder);
  }
  if (conflicts.size > 0) return { conflicts: [...conflicts].toSorted().map(fromRaw) };
  return { tree: applyEdits(oursTree, edits, (content) => writeTree(objects, content)).id };
}

async function mergeFile(objects: Objects, sides: Sides<Leaf | undefined>): Promise<{ leaf: Leaf } | undefined> {
  const { ours, base, theirs } = sides;
  if (!isFile(ours) || !isFile(base) || !isFile(theirs)) return undefined;
  const mode = ours.mode === base.mode ? theirs.mode : ours.mode;
  if (ours.id === base.id) return { leaf: { mode, id: theirs.id } };
  if (theirs.id === base.id || theirs.id === ours.id) return { leaf: { mode, id: ours.id } };

  const folder = await mkdtemp(join(objects.gitDir, "merge-"));
  try {
    const files: string[] = [];
    for (const { id } of [ours, base, theirs]) {
      files.push(join(folder, id));
      await writeFile(join(folder, id), await git(objects.context, ["cat-file", "blob", id]));
    }
    const merged = await git(objects.context, ["merge-file", "--stdout", ...files]).catch((error: unknown) => {
      // Its exit code is the number of conflicts, and it then says nothing.
      if (!(error instanceof GitError && /^$|binary/i.test(error.reason))) throw error;
    });
    return merged ? { leaf: { mode, id: await writeBlob(objects, merged) } } : undefined;
  } finally {
    await removeFolder(folder);
  }
}

function isFile(leaf: Leaf | undefined): leaf is Leaf {
  return leaf?.mode === MODE.file || leaf?.mode === MODE.executable;
}
