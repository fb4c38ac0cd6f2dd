import { dirname, relative } from "node:path";
import { followLinks, linkAt } from "../follow-links";
import { GitError, gitLine } from "../git/command";
import { lookUp } from "../git/graft";
import { emptyTree } from "../git/objects";
import { isTree, MODE, sameLeaf, type Leaf, type Tree } from "../git/tree";
import { repositoryAt, type UserRepository } from "../git/user-repository";
import { ancestorsOf, isWithin, toRaw, type RawPath } from "../paths";
import type { History } from "./history";
import type { Span } from "./span";

/** Whose file a path on disk is. `absolute` is where it lies once symlinks are followed. */
export type Provenance =
  | { from: "base"; absolute: string; path: RawPath; entry: Leaf | Tree; changed: boolean }
  | { from: "branch" | "operator"; absolute: string };

type Commits = Pick<Span, "history" | "base" | "work">;

/** Follows the path as the base commit has it, whatever is checked out, so that a link on the branch leads nowhere. */
export async function provenanceOf(path: string, commits: Commits): Promise<Provenance> {
  const { objects, repository } = commits.history;
  const inRepository = (absolute: string): RawPath | undefined =>
    repository && isWithin(absolute, repository.top) ? toRaw(relative(repository.top, absolute)) : undefined;
  const inBase = (raw: RawPath): Promise<Leaf | Tree | undefined> => lookUp(objects, commits.base, raw);
  const inWork = (raw: RawPath): Promise<Leaf | Tree | undefined> => lookUp(objects, commits.work, raw);
  const branchPutLeafAt = async (raw: RawPath): Promise<boolean> => {
    for (const each of [...ancestorsOf(raw), raw]) {
      const [before, after] = [await inBase(each), await inWork(each)];
      if (after && !isTree(after) && (isTree(before) || !sameLeaf(before, after))) return true;
    }
    return false;
  };

  let isBranchs = false;
  const absolute = await followLinks(path, async (step) => {
    const raw = inRepository(step);
    if (raw === undefined) return linkAt(step);
    const entry = await inBase(raw);
    if (entry)
      return isTree(entry) || entry.mode !== MODE.symlink
        ? undefined
        : gitLine(objects.context, ["cat-file", "blob", entry.id]);
    isBranchs ||= await branchPutLeafAt(raw);
    return isBranchs ? undefined : linkAt(step);
  });
  if (isBranchs) return { from: "branch", absolute };
  const raw = inRepository(absolute);
  if (raw === undefined) return { from: "operator", absolute };
  const [entry, after] = [await inBase(raw), await inWork(raw)];
  if (entry) return { from: "base", absolute, path: raw, entry, changed: entry.id !== after?.id };
  return { from: after ? "branch" : "operator", absolute };
}

/** Whether the commit has the path, or a symlink on the way to it. */
export async function isTrackedBy(history: History, work: string, path: string): Promise<boolean> {
  return (await provenanceOf(path, { history, work, base: emptyTree(history.objects.hash).id })).from !== "operator";
}

/** The work trees that the path passes through, outermost first. */
export async function repositoriesAlong(path: string): Promise<UserRepository[]> {
  const steps = new Set<string>();
  await followLinks(path, (step) => {
    steps.add(dirname(step));
    return linkAt(step);
  }).then(
    (end) => steps.add(end),
    // A loop of links may be the branch's doing, and the folders before it still count.
    () => undefined,
  );
  const found: UserRepository[] = [];
  for (const folder of steps) {
    const repository = await repositoryAt(folder).catch((error: unknown) => {
      if (!(error instanceof GitError)) throw error;
    });
    if (repository && !repository.bare) found.push(repository);
  }
  return found;
}
