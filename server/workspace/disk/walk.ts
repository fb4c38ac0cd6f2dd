import type { Stats } from "node:fs";
import { BelayError, codeOf } from "@/server/base/errors";
import { isTree, MODE, type Tree } from "../git/tree";
import { MAX_FOLDER_DEPTH, MAX_SCAN_MS } from "../limits";
import { pace } from "../pace";
import { childPath, isRefusedByGit, namesOf, quotePath, type RawPath } from "../paths";
import { CACHE_NAMES, matchesIgnoreRules, readIgnoreRules, type IgnoreRule } from "./ignore";
import type { OpenFolder } from "./open-folder";

/** A regular file or a symlink. `parent` is open only during the visit. */
export interface Found {
  parent: OpenFolder;
  name: RawPath;
  path: RawPath;
  stats: Stats;
}

export interface Selection {
  /** Its files are visited whatever the ignore rules say. */
  tracked?: Tree;
  /** Untracked folders to leave out, besides the ignored ones. */
  skipsFolder?: (path: RawPath) => boolean;
}

export interface Walk extends Selection {
  /** Looks only at these paths, and lists no folder on the way to them. */
  only?: RawPath[];
  /** Visits the paths of `only` even when they are ignored. */
  force?: boolean;
  visit: (found: Found) => Promise<void> | void;
  onLeftOut?: (path: RawPath, reason: "cache" | "unreadable") => void;
  isDone?: () => boolean;
}

/** What decides about the entries of one folder. */
interface Place {
  path: RawPath;
  depth: number;
  tracked: Tree | undefined;
  rules: IgnoreRule[];
  /** The folder is ignored, and is entered only for its tracked files. */
  ignored: boolean;
}

type Kind = "folder" | "file" | "symlink";

/** Visits the files and symlinks that are not ignored, in the order of their names. */
export async function walk(root: OpenFolder, options: Walk): Promise<void> {
  const deadline = Date.now() + MAX_SCAN_MS;

  async function walkFolder(folder: OpenFolder, outer: Place, routes: RawPath[][] | undefined): Promise<void> {
    const place = await withOwnRules(outer, folder);
    const onward = routes?.every((route) => route.length > 0) ? groupByFirstName(routes) : undefined;
    for (const name of onward?.keys() ?? folder.names()) {
      if (options.isDone?.()) return;
      await pace();
      const path = childPath(place.path, name);
      if (Date.now() > deadline) throw tooMuch(path, `took over ${MAX_SCAN_MS / 60_000} minutes to reach`);
      try {
        const stats = folder.stat(name);
        const kind = stats && kindOf(stats);
        if (!stats || !kind) continue;
        const forced = onward !== undefined && options.force === true;
        const standing = forced ? "included" : standingOf(place, name, kind, options);
        if (standing === "cache") options.onLeftOut?.(path, "cache");
        if (standing === "cache" || standing === "ignored") continue;
        if (kind !== "folder") await options.visit({ parent: folder, name, path, stats });
        else await enter(folder, name, inside(place, name, standing), onward?.get(name));
      } catch (error) {
        if (codeOf(error) !== "EACCES") throw error;
        options.onLeftOut?.(path, "unreadable");
      }
    }
  }

  async function enter(parent: OpenFolder, name: RawPath, place: Place, routes?: RawPath[][]): Promise<void> {
    if (place.depth > MAX_FOLDER_DEPTH) throw tooMuch(place.path, `is over ${MAX_FOLDER_DEPTH} folders deep`);
    const folder = parent.openFolder(name);
    try {
      if (folder) await walkFolder(folder, place, routes);
    } finally {
      folder?.close();
    }
  }

  await walkFolder(root, topPlace(options), options.only?.map(namesOf));
}

/** Whether a walk would leave the path out. A path that does not exist is judged as a file. */
export async function isLeftOut(root: OpenFolder, path: RawPath, selection: Selection): Promise<boolean> {
  async function judge(folder: OpenFolder | undefined, outer: Place, [name, ...rest]: RawPath[]): Promise<boolean> {
    if (name === undefined) return false;
    const place = folder ? await withOwnRules(outer, folder) : outer;
    const stats = folder?.stat(name);
    const standing = standingOf(
      place,
      name,
      rest.length > 0 ? "folder" : (stats && kindOf(stats)) || "file",
      selection,
    );
    if (standing === "ignored" || standing === "cache") return true;
    const next = folder?.openFolder(name);
    try {
      return await judge(next, inside(place, name, standing), rest);
    } finally {
      next?.close();
    }
  }
  return judge(root, topPlace(selection), namesOf(path));
}

type Standing = "included" | "tracked-only" | "ignored" | "cache";

function standingOf(place: Place, name: RawPath, kind: Kind, selection: Selection): Standing {
  const tracked = place.tracked?.entries.get(name);
  const isFolder = kind === "folder";
  if (tracked && !isTree(tracked)) {
    if (tracked.mode === MODE.submodule) return "ignored";
    if (kind === "file") return "included";
  }
  if (isRefusedByGit(name, kind === "symlink")) return "ignored";
  if (tracked && !isTree(tracked) && !isFolder) return "included";

  const path = childPath(place.path, name);
  const ignored = place.ignored || matchesIgnoreRules(place.rules, path, isFolder);
  if (isFolder && isTree(tracked)) return ignored ? "tracked-only" : "included";
  if (ignored || (isFolder && selection.skipsFolder?.(path))) return "ignored";
  return CACHE_NAMES.has(name) ? "cache" : "included";
}

function topPlace({ tracked }: Selection): Place {
  return { path: "", depth: 0, tracked, rules: [], ignored: false };
}

function inside(place: Place, name: RawPath, standing: Standing): Place {
  const tracked = place.tracked?.entries.get(name);
  return {
    path: childPath(place.path, name),
    depth: place.depth + 1,
    tracked: isTree(tracked) ? tracked : undefined,
    rules: place.rules,
    ignored: standing === "tracked-only",
  };
}

async function withOwnRules(place: Place, folder: OpenFolder): Promise<Place> {
  const own = place.ignored ? [] : await readIgnoreRules(folder, place.path);
  return own.length === 0 ? place : { ...place, rules: place.rules.concat(own) };
}

function groupByFirstName(routes: RawPath[][]): Map<RawPath, RawPath[][]> {
  const groups = new Map<RawPath, RawPath[][]>();
  for (const [name = "", ...rest] of routes) {
    const group = groups.get(name) ?? [];
    group.push(rest);
    groups.set(name, group);
  }
  return groups;
}

function kindOf(stats: Stats): Kind | undefined {
  if (stats.isFile()) return "file";
  if (stats.isDirectory()) return "folder";
  return stats.isSymbolicLink() ? "symlink" : undefined;
}

/** The refusal of every limit on a folder's content. */
export function tooMuch(path: RawPath, problem: string): BelayError {
  return new BelayError("bad_input", `${quotePath(path)} ${problem}. Remove it, or list it in .gitignore.`);
}
