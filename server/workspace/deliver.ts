import { lchownSync, lstatSync, readdirSync, statSync } from "node:fs";
import { mkdtemp, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { BelayError } from "@/server/base/errors";
import type { Base } from "@/server/run/values";
import { removeFolder } from "./folders";
import { askGit, git, GitError, gitLine, streamGit, type GitContext } from "./git/command";
import { folderEntry, graft, lookUp } from "./git/graft";
import { checkedId, openObjects, type Objects } from "./git/objects";
import { BELAY_IDENTITY } from "./git/throwaway";
import { repositoryAt, resolveCommit, type UserRepository } from "./git/user-repository";
import { ancestorsOf, childPath, namesOf, toRaw } from "./paths";
import type { SnapshotStore } from "./store";

const USE_THE_DIFF = "Apply the run's diff instead.";

/** Adds a branch with one commit of the result to the source's repository, and changes nothing else there. */
export async function createBranch(input: {
  store: SnapshotStore;
  base: Base;
  tree: string;
  branch: string;
  message: string;
}): Promise<{ commit: string }> {
  const { store, base, branch } = input;
  const ref = `refs/heads/${branch}`;
  if (branch.startsWith("-") || (await askGit(store.objects.context, ["check-ref-format", ref])) === undefined) {
    throw new BelayError("bad_input", `${JSON.stringify(branch)} is not a valid branch name. Choose another.`);
  }
  const subfolder = namesOf(toRaw(base.subfolder ?? ""));
  const stagingDir = await mkdtemp(join(store.objects.gitDir, "delivery-"));
  try {
    const { repository, parent } = await findParent(base, subfolder.length);
    const borrowed = [store.objects.gitDir, repository.commonDir].map((folder) => join(folder, "objects"));
    const staging = openObjects(stagingDir, store.objects.hash, borrowed);
    // The source may be a shallow clone, so git must not look behind the parent.
    await writeFile(join(stagingDir, "shallow"), `${parent}\n`);
    const parentTree = await gitLine(staging.context, ["rev-parse", `${parent}^{tree}`]);
    const tree = await deliveredTree(staging, parentTree, base, checkedId(input.tree));

    const delivered = (): Promise<string | undefined> => deliveredCommit(repository, branch, parent, tree);
    const earlier = await delivered();
    if (earlier) return { commit: earlier };

    const author = { ...staging.context, env: { ...staging.context.env, ...(await identityOf(repository)) } };
    const message = `${input.message.replaceAll("\0", "").trimEnd()}\n`;
    const commit = await gitLine(author, ["commit-tree", "-p", parent, tree], message);
    const pack = streamGit(
      staging.context,
      ["pack-objects", "--stdout", "--quiet", "--revs"],
      `${commit}\n^${parent}\n`,
    );
    const packId = (await gitLine(repository.context, ["index-pack", "--stdin"], pack)).replace(/^\w+\t/, "");
    try {
      await git(repository.context, ["update-ref", "--no-deref", "-m", "belay: accept", ref, commit, ""]);
      return { commit };
    } catch (error) {
      const concurrent = await delivered();
      if (!concurrent) throw error;
      return { commit: concurrent };
    } finally {
      handToOwner(repository, ref, packId);
    }
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    const problem = `Cannot create the branch ${branch} in ${base.source} (${error.reason})`;
    throw new BelayError("conflict", `${problem}. Fix that, or apply the run's diff instead.`);
  } finally {
    await removeFolder(stagingDir);
  }
}

async function findParent(base: Base, depth: number): Promise<{ repository: UserRepository; parent: string }> {
  if (base.kind !== "repository" || base.source === null || base.commit === null) {
    throw new BelayError("bad_input", `The run did not start from a local git repository. ${USE_THE_DIFF}`);
  }
  const top = resolve(base.source, "../".repeat(depth));
  const repository = await repositoryAt(top);
  if (!repository) throw new BelayError("conflict", `${top} is no longer a git repository. ${USE_THE_DIFF}`);
  const parent = await resolveCommit(repository.context, base.commit);
  if (!parent)
    throw new BelayError(
      "conflict",
      `${top} lacks the commit ${base.commit}. Fetch it, or apply the run's diff instead.`,
    );
  return { repository, parent };
}

/** The parent's tree with the result in the place of the source's folder, and the withheld paths as they were. */
export async function deliveredTree(objects: Objects, parentTree: string, base: Base, result: string): Promise<string> {
  const subfolder = toRaw(base.subfolder ?? "");
  let tree = await graft(objects, parentTree, subfolder, folderEntry(result));
  for (const path of (base.withheld ?? []).map((withheld) => childPath(subfolder, toRaw(withheld)))) {
    tree = await graft(objects, tree, path, await lookUp(objects, parentTree, path));
  }
  return tree;
}

/** The branch's commit when it is this delivery, undefined when there is no such branch, and else a conflict. */
async function deliveredCommit(
  { context, top }: UserRepository,
  branch: string,
  parent: string,
  tree: string,
): Promise<string | undefined> {
  const line = await askGit(context, ["show-ref", "--verify", "--hash", `refs/heads/${branch}`]);
  if (!line) return undefined;
  const treeAndParents = await gitLine(context, ["rev-parse", `${line}^{tree}`, `${line}^@`]);
  if (treeAndParents === `${tree}\n${parent}`) return line;
  throw new BelayError("conflict", `${top} already has a different branch ${branch}. Rename or delete it first.`);
}

async function identityOf({ context }: UserRepository): Promise<GitContext["env"]> {
  // Without this setting git would make an identity up from the machine's name.
  const configured = { ...context, config: [...(context.config ?? []), "user.useConfigOnly=true"] };
  const env: GitContext["env"] = { TZ: process.env.TZ };
  for (const role of ["AUTHOR", "COMMITTER"]) {
    const match = /^(.+) <(.*)> /.exec((await askGit(configured, ["var", `GIT_${role}_IDENT`])) ?? "");
    env[`GIT_${role}_NAME`] = match?.[1] ?? BELAY_IDENTITY.name;
    env[`GIT_${role}_EMAIL`] = match?.[2] ?? BELAY_IDENTITY.email;
  }
  return env;
}

/** What root has created would stop the owner from moving the branch or repacking. */
function handToOwner({ commonDir }: UserRepository, ref: string, packId: string): void {
  const { uid, gid } = statSync(commonDir);
  if (process.getuid?.() !== 0 || uid === 0) return;
  const hasRefTables = lstatSync(join(commonDir, "reftable"), { throwIfNoEntry: false })?.isDirectory();
  const refTables = hasRefTables ? readdirSync(join(commonDir, "reftable")).map((name) => `reftable/${name}`) : [];
  const packFiles = ["pack", "idx", "rev"].map((extension) => `objects/pack/pack-${packId}.${extension}`);
  for (const created of [ref, `logs/${ref}`, ...packFiles, ...refTables]) {
    for (const path of [...ancestorsOf(created), created]) {
      const stats = lstatSync(join(commonDir, path), { throwIfNoEntry: false });
      if (!stats || stats.isSymbolicLink()) break;
      if (stats.uid === 0) lchownSync(join(commonDir, path), uid, gid);
      if (!stats.isDirectory()) break;
    }
  }
}
