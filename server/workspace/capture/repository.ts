import { dirname, join, relative } from "node:path";
import { BelayError } from "@/server/base/errors";
import type { Base } from "@/server/run/values";
import { askGit, git, GitError, splitRecords } from "../git/command";
import { withoutPaths } from "../git/graft";
import { hashNameOf, openObjects } from "../git/objects";
import { repositoryAt, resolveCommit, type UserRepository } from "../git/user-repository";
import { childPath, isWithin, toRaw } from "../paths";
import { emptyBase, excludedWithin, noteOn, type Capture } from "./capture";
import { captureCommittedTree } from "./committed-tree";
import { captureFolder } from "./folder";

const NO_COMMITS = "The repository has no commits, so the run starts from its files.";

/** The nearest repository at or above the folder. */
export async function findRepository(folder: string): Promise<UserRepository | undefined> {
  for (let top = folder; ; top = dirname(top)) {
    const repository = await repositoryAt(top).catch((error: unknown) => {
      if (!(error instanceof GitError)) throw error;
      if (top === folder) throw unreadable(folder, error);
    });
    if (repository) return repository.bare && top !== folder ? undefined : repository;
    if (dirname(top) === top) return undefined;
  }
}

/** Captures the folder as a commit of its repository has it. */
export async function captureRepository(repository: UserRepository, folder: string, capture: Capture): Promise<Base> {
  const { context } = repository;
  const head = await resolveCommit(context, "HEAD");
  const commit = capture.ref === undefined ? head : await resolveCommit(context, capture.ref);
  if (!commit) return captureWithoutCommit(repository, folder, capture);

  // Reading through a repository of Belay's own keeps the user's config, and any fetch of missing objects, out of it.
  const objects = openObjects(capture.scratch, hashNameOf(commit), [join(repository.commonDir, "objects")]);
  const subfolder = relative(repository.top, folder);
  const tree = await askGit(objects.context, ["rev-parse", "--verify", "--quiet", `${commit}:${subfolder}`]);
  if (!tree || (await askGit(objects.context, ["cat-file", "-t", tree])) !== "tree") {
    if (!subfolder) throw unreadable(folder, new GitError("rev-parse", `the tree of ${commit} is missing`));
    if (capture.ref === undefined) return captureFolder(folder, capture);
    const problem = `The ref ${JSON.stringify(capture.ref)} has no folder ${JSON.stringify(subfolder)}`;
    throw new BelayError("bad_input", `${problem}. Check workspace.source and workspace.ref.`);
  }
  const captured = await withoutPaths(objects, tree, capture.withheld)
    .then((shown) => captureCommittedTree(objects, shown, excludedWithin(folder, capture), capture.blobs))
    .catch((error: unknown) => Promise.reject(error instanceof GitError ? unreadable(folder, error) : error));
  const ref = capture.ref ?? (await askGit(context, ["symbolic-ref", "--quiet", "--short", "HEAD"])) ?? null;
  const notes = [...(await uncommittedNotes(repository, subfolder, capture)), ...captured.notes];
  return { kind: "repository", source: folder, subfolder: subfolder || null, ref, commit, ...captured, notes };
}

async function captureWithoutCommit(repository: UserRepository, folder: string, capture: Capture): Promise<Base> {
  const source = JSON.stringify(folder);
  const fix = "Set workspace.ref to one of its branches, tags or commits.";
  if (capture.ref !== undefined) {
    throw new BelayError("bad_input", `The source ${source} has no ref ${JSON.stringify(capture.ref)}. ${fix}`);
  }
  if (!repository.bare) return captureFolder(folder, capture, [NO_COMMITS]);
  if (await askGit(repository.context, ["for-each-ref", "--count=1"])) {
    throw new BelayError("bad_input", `The source ${source} has no default branch. ${fix}`);
  }
  return { ...emptyBase(), kind: "folder", source: folder, notes: [NO_COMMITS] };
}

async function uncommittedNotes(repository: UserRepository, subfolder: string, capture: Capture): Promise<string[]> {
  if (repository.bare) return [];
  const unknown = ["Any uncommitted work was left out; git could not tell whether there is some."];
  // `git status` runs the repository's filter programs, which may belong to another user or write to it.
  const settings = await askGit(repository.context, ["config", "--name-only", "--get-regexp", "^filter\\."]);
  const filters = settings?.split("\n") ?? [];
  if (filters.some((name) => /[=\ufffd]/.test(name))) return unknown;
  const config = [...(repository.context.config ?? []), ...filters.map((name) => `${name}=`)];
  const status = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules=all"];
  try {
    const output = await git({ ...repository.context, config }, [...status, "--", `:(literal)${subfolder || "."}`]);
    const withheld = capture.withheld.map((path) => childPath(toRaw(subfolder), path));
    const excluded = [...excludedWithin(repository.top, capture), ...withheld];
    const paths = splitRecords(output).map((record) => record.slice("XY ".length));
    const work = paths.filter((path) => !excluded.some((folder) => isWithin(path, folder)));
    return noteOn(work, "The source has uncommitted work, which was left out");
  } catch (error) {
    if (error instanceof GitError) return unknown;
    throw error;
  }
}

function unreadable(folder: string, error: GitError): BelayError {
  const fix = "Check its permissions, and that it is not a partial or damaged clone.";
  return new BelayError("bad_input", `Git cannot read the source ${JSON.stringify(folder)} (${error.reason}). ${fix}`);
}
