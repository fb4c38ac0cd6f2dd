import { dirname, relative, resolve } from "node:path";
import { BelayError } from "@/server/base/errors";
import { isFile, isFolder, isWithin, realPath } from "./paths";

/** Counts the folders above each path too. bubblewrap takes 9,000 arguments, three to a mount. */
export const MAX_READ_ONLY_MOUNTS = 2_500;

export interface Guarded {
  /** From the workspace. */
  path: string;
  /** A folder above a read-only path. It must stay where it is, or it could be moved aside and rebuilt with other files. */
  writable: boolean;
}

/** What keeps `paths` as they are, outermost first. A path that is missing, outside the workspace or behind a symlink is skipped. */
export function guardedPaths(workspace: string, paths: string[]): Guarded[] {
  const wanted = new Set(
    paths
      .map((path) => resolve(workspace, path))
      .filter((path) => isWithin(path, workspace) && realPath(path) === path && (isFile(path) || isFolder(path))),
  );
  const guarded = new Map<string, boolean>();
  for (const path of wanted) {
    const above = foldersAbove(path, workspace);
    if (above.some((folder) => wanted.has(folder))) continue;
    for (const folder of above.slice(1)) guarded.set(folder, true);
    guarded.set(path, false);
  }
  if (guarded.size > MAX_READ_ONLY_MOUNTS) {
    throw new BelayError(
      "bad_input",
      `Over ${MAX_READ_ONLY_MOUNTS} separate files and folders are protected. Protect whole folders instead.`,
    );
  }
  return [...guarded].map(([path, writable]) => ({ path: relative(workspace, path), writable }));
}

/** From the workspace down to the path's own folder. */
function foldersAbove(path: string, workspace: string): string[] {
  return path === workspace ? [] : [...foldersAbove(dirname(path), workspace), dirname(path)];
}
