import { askGit } from "../git/command";
import type { History } from "./history";
import { UnreachableRemote } from "./remote";

const USUAL_NAMES = ["main", "master", "trunk", "develop"];

export interface Hints {
  /** The branch that CI says the work is meant for. */
  targetBranch?: string | undefined;
  /** `workspace.ref`, from a contract that the branch under test did not write. */
  contractRef?: string | undefined;
}

export interface Target {
  name: string;
  commit: string;
  /** Why this one, such as "the remote's default branch". */
  why: string;
}

/** The branch that `ref` is meant to be merged into. The remote is asked only when the clone does not show it. */
export async function findDefaultBranch(history: History, ref: string, hints: Hints): Promise<Target | undefined> {
  const prefixes = [...(history.remote ? [`refs/remotes/${history.remote.name}/`] : []), "refs/heads/"];
  const shortName = (full: string): string => full.slice(prefixes.find((prefix) => full.startsWith(prefix))?.length);
  const ask = async (...args: string[]): Promise<string> =>
    (history.repository && (await askGit(history.repository.context, args))) ?? "";
  const own = shortName((await ask("rev-parse", "--symbolic-full-name", "--verify", "--end-of-options", ref)) || ref);
  const known = (await ask("for-each-ref", "--format=%(refname)", ...prefixes)).split("\n");

  // By full name, so that a tag cannot stand in for a branch.
  const here = async (name: string): Promise<string | undefined> => {
    const full = prefixes.map((prefix) => prefix + name).find((each) => known.includes(each));
    return full && history.findHere(full);
  };
  const there = (name: string): Promise<string | undefined> => history.findThere(`refs/heads/${name}`);
  const first = async (
    why: string,
    names: (string | undefined)[],
    find: (name: string) => Promise<string | undefined>,
  ): Promise<Target | undefined> => {
    for (const name of names) {
      const commit = name && (await find(name));
      if (name && commit) return { name, commit, why };
    }
    return undefined;
  };
  // A clone of a checkout takes whichever branch was checked out for its remote's default.
  const unlessOwn = (name: string | undefined): (string | undefined)[] =>
    name === "HEAD" || (name === own && !USUAL_NAMES.includes(name)) ? [] : [name];
  const onlyOther = (refs: string[]): string[] => {
    const others = new Set(
      refs.map(shortName).filter((name) => ![own, "HEAD", ""].includes(name) && !name.startsWith("belay/")),
    );
    return others.size === 1 ? [...others] : [];
  };

  const anywhere = async (name: string): Promise<string | undefined> => (await here(name)) ?? there(name);
  const clonedDefault = history.remote && shortName(await ask("symbolic-ref", "--quiet", `${prefixes[0]}HEAD`));
  const found =
    (await first("the target branch that CI names", [hints.targetBranch?.replace(/^refs\/heads\//, "")], anywhere)) ??
    (await first("the remote's default branch", unlessOwn(clonedDefault), here)) ??
    (await first("the contract's workspace.ref", unlessOwn(hints.contractRef), (name) => history.find(name, true))) ??
    (await first("a usual name for the default branch", USUAL_NAMES, here));
  if (found) return found;

  const lastResort = (refs: string[]): Promise<Target | undefined> =>
    first("the only other branch", onlyOther(refs), anywhere);
  try {
    const { ids, defaultBranch } = await history.remoteRefs();
    return (
      (await first("the remote's default branch", unlessOwn(defaultBranch), anywhere)) ??
      (await first("a usual name for the default branch", USUAL_NAMES, there)) ??
      (await lastResort([...known, ...[...ids.keys()].filter((name) => name.startsWith("refs/heads/"))]))
    );
  } catch (error) {
    const local = error instanceof UnreachableRemote && (await lastResort(known));
    if (!local) throw error;
    return local;
  }
}
