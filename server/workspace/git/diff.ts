import type { Change } from "@/server/run/values";
import { fromRaw, type RawPath } from "../paths";
import { git, splitRecords } from "./command";
import { checkedId, readTree, writeTree, type Objects } from "./objects";
import { applyEdits, entryAt, type Edits } from "./tree";

/** Past this many added and deleted files, only renames with no edit are recognised. */
const RENAME_CANDIDATES = 1000;
const DIFF_TREE = ["diff-tree", "-r", "-M", `-l${RENAME_CANDIDATES}`];

export async function diffChanges(objects: Objects, from: string, to: string): Promise<Change[]> {
  if (from === to) return [];
  const output = await git(objects.context, [...DIFF_TREE, "-z", "--name-status", checkedId(from), checkedId(to)]);
  const records = splitRecords(output).map(fromRaw);
  const changes: Change[] = [];
  for (let at = 0; at < records.length; at += 2) {
    const [status = "", path = "", renamedTo = ""] = records.slice(at, at + 3);
    if (status.startsWith("R")) {
      changes.push({ path: renamedTo, change: "renamed", from: path });
      at++;
    } else changes.push({ path, change: status === "A" ? "added" : status === "D" ? "deleted" : "modified" });
  }
  return changes;
}

export async function diffPatch(objects: Objects, from: string, to: string, paths?: RawPath[]): Promise<Buffer> {
  if (from === to) return Buffer.alloc(0);
  const target = paths && !paths.includes("") ? await takePaths(objects, from, to, paths) : to;
  return git(objects.context, [...DIFF_TREE, "-p", "--binary", checkedId(from), checkedId(target)]);
}

/** `from`, with those paths as `to` has them. A command line could carry neither many paths nor every name. */
async function takePaths(objects: Objects, from: string, to: string, paths: RawPath[]): Promise<string> {
  const [before, after] = await Promise.all([readTree(objects, from), readTree(objects, to)]);
  const edits: Edits = new Map(paths.map((path) => [path, entryAt(after, path)]));
  return applyEdits(before, edits, (content) => writeTree(objects, content)).id;
}
