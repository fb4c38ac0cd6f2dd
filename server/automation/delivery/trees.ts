import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { BelayError } from "@/server/base/errors";
import type { Work } from "@/server/run/delivery-events";
import type { Base } from "@/server/run/values";
import { captureCommittedTree } from "@/server/workspace/capture/committed-tree";
import { deliveredTree } from "@/server/workspace/deliver";
import { git, GitError, gitLine, streamGit } from "@/server/workspace/git/command";
import { folderEntry, graft, lookUp, withoutPaths } from "@/server/workspace/git/graft";
import { emptyTree, writeCommit, writeTree, type Objects } from "@/server/workspace/git/objects";
import { saveTreePack } from "@/server/workspace/git/packs";
import { BELAY_IDENTITY } from "@/server/workspace/git/throwaway";
import { isTree } from "@/server/workspace/git/tree";
import { toRaw } from "@/server/workspace/paths";
import type { SnapshotStore } from "@/server/workspace/store";

/** What the conflict markers call the two sides. */
export const SIDES = { ours: "target", theirs: "result" };

export interface Message {
  text: string;
  /** An ISO time. The same message on the same parent and tree gives the same commit, on any worker. */
  at: string;
}

export function treeOf({ base, checkpoints }: Work): string {
  return (checkpoints.at(-1) ?? base).tree;
}

/** What a run with this base's folder and hidden files would start from at `commit`. */
export async function workspaceAt(objects: Objects, commit: string, base: Base): Promise<string> {
  const top = await gitLine(objects.context, ["rev-parse", `${commit}^{tree}`]);
  const folder = await lookUp(objects, top, toRaw(base.subfolder ?? ""));
  if (!isTree(folder)) return writeTree(objects, Buffer.alloc(0));
  return withoutPaths(objects, folder.id, (base.withheld ?? []).map(toRaw));
}

/** One commit on `parent` whose workspace is the work's tree. Everything outside that stays as the parent has it. */
export async function commitOn(objects: Objects, parent: string, work: Work, message: Message): Promise<string> {
  const [top = "", seconds] = (await gitLine(objects.context, ["show", "-s", "--format=%T %ct", parent])).split(" ");
  const at = new Date(Math.max(Date.parse(message.at), Number(seconds) * 1000)).toISOString();
  return commitOf(objects, await deliveredTree(objects, top, work.base, treeOf(work)), parent, { ...message, at });
}

/** The work's change on top of `onto`, the workspace of `commit`. Files that clash hold conflict markers. */
export async function rebase(
  { objects, blobs }: SnapshotStore,
  work: Work,
  onto: { commit: string; tree: string },
): Promise<{ work: Work; clashes: string[] }> {
  const before = commitOf(objects, work.base.tree);
  await writeFile(join(objects.gitDir, "refs", SIDES.ours), `${commitOf(objects, onto.tree, before)}\n`);
  await writeFile(join(objects.gitDir, "refs", SIDES.theirs), `${commitOf(objects, treeOf(work), before)}\n`);
  const [tree = "", ...clashes] = await mergeTree(objects);
  const base = { ...work.base, commit: onto.commit, ...(await captureCommittedTree(objects, onto.tree, [], blobs)) };
  const checkpoints = tree === base.tree ? [] : [{ tree, packs: await saveTreePack(objects, tree, blobs, base.tree) }];
  return { work: { base, checkpoints }, clashes };
}

/** The work undone, for `rebase`. No run can start from it. */
export function reversed(work: Work): Work {
  return {
    base: { ...work.base, tree: treeOf(work) },
    checkpoints: [...work.checkpoints, { tree: work.base.tree, packs: [] }],
  };
}

/** A mail for `git am`, which `git apply` takes too. Its paths start at the repository's top. */
export async function patchFile(objects: Objects, work: Work, message: Message): Promise<Buffer> {
  const placed = (tree: string): Promise<string> =>
    graft(objects, emptyTree(objects.hash).id, toRaw(work.base.subfolder ?? ""), folderEntry(tree));
  // Git takes such a line of a message for the start of the patch, or of the next mail.
  const text = message.text.replace(/(?<=\n)(?=---|\+\+\+|@@|diff -|Index: |From |From:|Subject:|Date:)/g, " ");
  const parent = commitOf(objects, await placed(work.base.tree));
  const commit = commitOf(objects, await placed(treeOf(work)), parent, { ...message, text });
  return git(objects.context, ["format-patch", "--stdout", "--binary", "--full-index", "--no-signature", "-1", commit]);
}

function commitOf(objects: Objects, tree: string, parent?: string, message?: Message): string {
  const seconds = message ? Math.floor(Date.parse(message.at) / 1000) : 0;
  const who = `${BELAY_IDENTITY.name} <${BELAY_IDENTITY.email}> ${seconds} +0000`;
  const text = (message?.text ?? "").replaceAll("\0", "").trimEnd();
  return writeCommit(
    objects,
    `tree ${tree}\n${parent ? `parent ${parent}\n` : ""}author ${who}\ncommitter ${who}\n\n${text}\n`,
  );
}

/** The merged tree, then the paths that clash. Git exits with 1 when there are any. */
async function mergeTree({ context }: Objects): Promise<string[]> {
  const args = ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", SIDES.ours, SIDES.theirs];
  const chunks: Buffer[] = [];
  const records = (): string[] => Buffer.concat(chunks).toString().split("\0").filter(Boolean);
  try {
    for await (const chunk of streamGit(context, args)) chunks.push(chunk);
  } catch (error) {
    if (error instanceof GitError && error.reason.startsWith("usage:")) {
      throw new BelayError("setup", "Rebasing a result takes git 2.38 or later. Install that on the workers.");
    }
    if (!(error instanceof GitError) || records().length < 2) throw error;
  }
  return records();
}
