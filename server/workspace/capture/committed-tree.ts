import type { BlobStore } from "@/server/base/blobs";
import { BelayError } from "@/server/base/errors";
import type { Base } from "@/server/run/values";
import { streamGit } from "../git/command";
import { readBlobs, type Objects } from "../git/objects";
import { saveTreePack } from "../git/packs";
import { MODE } from "../git/tree";
import { describeSize, MAX_BASE_BYTES, MAX_BASE_FILES, MAX_FILE_BYTES, MAX_FOLDER_DEPTH } from "../limits";
import { isRefusedByGit, isWithin, quotePath, type RawPath } from "../paths";
import { noteOn } from "./capture";

interface Listed {
  mode: string;
  id: string;
  size: number;
  path: RawPath;
}

/** Checks a tree from someone's repository against the limits, and stores it whole. */
export async function captureCommittedTree(
  objects: Objects,
  tree: string,
  excluded: RawPath[],
  blobs: BlobStore,
): Promise<Pick<Base, "tree" | "packs" | "notes">> {
  const notes = await checkCommittedTree(objects, tree, excluded);
  return { tree, packs: await saveTreePack(objects, tree, blobs), notes };
}

/** Refuses a tree that breaks a limit, and returns notes on what its files leave out. */
export async function checkCommittedTree(objects: Objects, tree: string, excluded: RawPath[]): Promise<string[]> {
  const submodules: RawPath[] = [];
  const attributeFiles: Listed[] = [];
  let files = 0;
  let bytes = 0;
  for await (const entry of listTree(objects, tree)) {
    files++;
    bytes += entry.size;
    const problem = problemOf(entry, excluded) ?? totalProblem(files, bytes);
    if (problem) {
      const fix = "Remove it from the commit, or use a subfolder as the source.";
      throw new BelayError("bad_input", `${quotePath(entry.path)} ${problem}. ${fix}`);
    }
    if (entry.mode === MODE.submodule) submodules.push(entry.path);
    else if (/(^|\/)\.gitattributes$/.test(entry.path)) attributeFiles.push(entry);
  }
  const lfsRules: RawPath[] = [];
  for await (const [{ path }, content] of readBlobs(objects, attributeFiles)) {
    if (content.includes("filter=lfs")) lfsRules.push(path);
  }
  return [
    ...noteOn(submodules, "Submodules were left out, and are empty folders"),
    ...noteOn(lfsRules, "Git LFS content was left out, so these list files that hold only a pointer"),
  ];
}

function problemOf({ path, size, mode }: Listed, excluded: RawPath[]): string | undefined {
  const names = path.split("/");
  const isUnsafe = (name: RawPath, index: number): boolean =>
    ["", ".", ".."].includes(name) || isRefusedByGit(name, mode === MODE.symlink && index === names.length - 1);
  if (names.some(isUnsafe)) return "is a path that git refuses to check out";
  if (names.length - 1 > MAX_FOLDER_DEPTH) return `is over ${MAX_FOLDER_DEPTH} folders deep`;
  if (excluded.some((folder) => isWithin(path, folder))) return "is one of Belay's own files";
  if (size <= MAX_FILE_BYTES) return undefined;
  return `is ${describeSize(size)}, over the limit of ${describeSize(MAX_FILE_BYTES)} for one file`;
}

function totalProblem(files: number, bytes: number): string | undefined {
  if (files <= MAX_BASE_FILES && bytes <= MAX_BASE_BYTES) return undefined;
  return `takes the source past its limit of ${MAX_BASE_FILES} files or ${describeSize(MAX_BASE_BYTES)}`;
}

// Streamed, because a few objects that repeat one folder can describe billions of files.
export async function* listTree(objects: Objects, tree: string): AsyncGenerator<Listed> {
  let partial = "";
  for await (const chunk of streamGit(objects.context, ["ls-tree", "-r", "-l", "-z", tree])) {
    const records = (partial + chunk.toString("latin1")).split("\0");
    partial = records.pop() ?? "";
    for (const record of records) {
      const tab = record.indexOf("\t");
      const [mode = "", , id = "", size] = record.slice(0, tab).split(/ +/);
      yield { mode, id, size: Number(size) || 0, path: record.slice(tab + 1) };
    }
  }
}
