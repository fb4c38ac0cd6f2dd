import type { BlobStore } from "@/server/base/blobs";
import { BelayError } from "@/server/base/errors";
import type { Base, Change, Checkpoint } from "@/server/run/values";
import { noteOn } from "../capture/capture";
import { captureCommittedTree, checkCommittedTree } from "../capture/committed-tree";
import { markWithheld } from "../capture/withheld";
import { CACHE_NAMES } from "../disk/ignore";
import { gitLine, splitRecords, streamGit } from "../git/command";
import { diffChanges } from "../git/diff";
import { lookUp, withoutPaths } from "../git/graft";
import { emptyTree, readTree, writeTree, type Objects } from "../git/objects";
import { saveTreePack } from "../git/packs";
import { applyEdits, entryAt, isTree, leavesOf } from "../git/tree";
import { ancestorsOf, fromRaw, namesOf, quotePath, type RawPath } from "../paths";
import type { Span } from "./span";

/** Of the names of changes outside the source's folder, which go into a note. */
const MAX_LISTING_BYTES = 1024 * 1024;

export interface CapturedWork {
  base: Pick<Base, "subfolder" | "ref" | "commit" | "tree" | "withheld" | "packs" | "notes">;
  checkpoints: Checkpoint[];
  changes: Change[];
}

/** Stores the base, and the work as one checkpoint on it. `withheld` and `excluded` are relative to the subfolder. */
export async function captureWork(
  span: Span,
  input: { subfolder: RawPath; withheld: RawPath[]; excluded: RawPath[]; blobs: BlobStore },
): Promise<CapturedWork> {
  const { subfolder, withheld, excluded, blobs } = input;
  const { objects } = span.history;
  const [baseTop, workTop] = [await treeOf(objects, span.base), await treeOf(objects, span.work)];
  const before = await lookUp(objects, baseTop, subfolder);
  if (!isTree(before)) {
    const fix = "Check workspace.source, or name a later base with --base.";
    throw new BelayError("bad_input", `The base has no folder ${quotePath(subfolder)}. ${fix}`);
  }
  const found = await lookUp(objects, workTop, subfolder);
  const after = isTree(found) ? found : emptyTree(objects.hash);
  const base = await captureCommittedTree(objects, await withoutPaths(objects, before.id, withheld), excluded, blobs);
  const shown = await withoutPaths(objects, after.id, withheld);
  const workNotes = await checkCommittedTree(objects, shown, excluded);
  const { tree, caches } = await withoutNewCaches(objects, base.tree, shown);

  const edited: RawPath[] = [];
  for (const path of withheld) {
    const [was, is] = [await lookUp(objects, before.id, path), await lookUp(objects, after.id, path)];
    if (was?.id !== is?.id) edited.push(path);
  }
  const notes = [
    ...span.notes,
    ...new Set([...base.notes, ...workNotes]),
    ...noteOn(edited, "The branch changes these withheld paths, and those changes are outside this attestation"),
    ...noteOn(caches, "The branch adds caches or installed dependencies, which are outside this attestation"),
    ...noteOn(
      await changedOutside(objects, baseTop, workTop, subfolder),
      `The branch also changes files outside ${quotePath(subfolder)}, which are outside this attestation`,
    ),
  ];
  const facts = { subfolder: fromRaw(subfolder) || null, ref: span.baseRef, commit: span.base };
  return {
    base: markWithheld({ ...facts, ...base, notes }, withheld),
    checkpoints: tree === base.tree ? [] : [{ tree, packs: await saveTreePack(objects, tree, blobs, base.tree) }],
    changes: await diffChanges(objects, base.tree, tree),
  };
}

function treeOf(objects: Objects, commit: string): Promise<string> {
  return gitLine(objects.context, ["rev-parse", `${commit}^{tree}`]);
}

/** No checkpoint of an agent holds them either, and a committed `node_modules` could stand in for the test runner. */
async function withoutNewCaches(
  objects: Objects,
  from: string,
  to: string,
): Promise<{ tree: string; caches: RawPath[] }> {
  const [before, after] = [await readTree(objects, from), await readTree(objects, to)];
  const isNewCache = (path: RawPath): boolean => CACHE_NAMES.has(namesOf(path).at(-1) ?? "") && !entryAt(before, path);
  const caches = new Set(
    [...leavesOf(after).keys()].flatMap((path) => [...ancestorsOf(path), path].find(isNewCache) ?? []),
  );
  if (caches.size === 0) return { tree: to, caches: [] };
  const edits = new Map([...caches].map((path) => [path, undefined]));
  return { tree: applyEdits(after, edits, (content) => writeTree(objects, content)).id, caches: [...caches] };
}

async function changedOutside(objects: Objects, base: string, work: string, subfolder: RawPath): Promise<RawPath[]> {
  if (subfolder === "") return [];
  const trees = [await withoutPaths(objects, base, [subfolder]), await withoutPaths(objects, work, [subfolder])];
  let listing = Buffer.alloc(0);
  for await (const chunk of streamGit(objects.context, ["diff-tree", "-r", "-z", "--name-only", ...trees])) {
    listing = Buffer.concat([listing, chunk]);
    if (listing.length > MAX_LISTING_BYTES) break;
  }
  return splitRecords(listing);
}
