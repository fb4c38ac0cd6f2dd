import { BelayError } from "@/server/base/errors";
import { listTree } from "../capture/committed-tree";
import { git, gitLine } from "../git/command";
import { readBlobs, type Objects } from "../git/objects";
import { isTree, MODE, type Leaf, type Tree } from "../git/tree";
import { checkHiddenSize, isSkippedInHidden, notRegularRefusal } from "../hidden-source";
import { describeSize } from "../limits";
import type { LooseFile } from "../loose-files";
import { fromRaw } from "../paths";

/** One committed file. `shown` names it in errors. */
export async function readCommittedFile(
  objects: Objects,
  entry: Leaf | Tree,
  shown: string,
  limitBytes: number,
): Promise<Buffer> {
  if (isTree(entry) || entry.mode === MODE.submodule) {
    throw new BelayError("bad_input", `Cannot read ${shown}: on the base it is a folder. Name a file.`);
  }
  if ((await sizeOf(objects, entry)) > limitBytes) {
    throw new BelayError(
      "bad_input",
      `Cannot read ${shown}: on the base it is over ${describeSize(limitBytes)}. Shorten it.`,
    );
  }
  return git(objects.context, ["cat-file", "blob", entry.id]);
}

/** A committed hidden source, in the form and under the rules of one on disk. */
export async function readCommittedHidden(objects: Objects, entry: Leaf | Tree, source: string): Promise<LooseFile[]> {
  const listing = isTree(entry)
    ? listTree(objects, entry.id)
    : [{ ...entry, path: "", size: await sizeOf(objects, entry) }];
  const listed: { id: string; mode: string; path: string }[] = [];
  let total = 0;
  for await (const { id, mode, size, path: raw } of listing) {
    const path = fromRaw(raw);
    if (isSkippedInHidden(path)) continue;
    if (mode === MODE.symlink || mode === MODE.submodule) throw notRegularRefusal(source, path);
    checkHiddenSize(source, listed.push({ id, mode, path }), (total += size));
  }
  const files: LooseFile[] = [];
  for await (const [{ path, mode }, bytes] of readBlobs(objects, listed)) {
    files.push({ path, bytes, executable: mode === MODE.executable });
  }
  return files;
}

async function sizeOf(objects: Objects, { id, mode }: Leaf): Promise<number> {
  return mode === MODE.submodule ? 0 : Number(await gitLine(objects.context, ["cat-file", "-s", id]));
}
