import { dirname, join, relative, resolve } from "node:path";
import { BelayError } from "@/server/base/errors";
import { isFile, isFolder, isWithin, realPath } from "../paths";

/** Counts the folders above each path too. bubblewrap takes 9,000 arguments, three to a mount. */
export const MAX_READ_ONLY_MOUNTS = 2_500;

/** Mounts that keep `paths` as they are. A path that is missing, outside the workspace or behind a symlink is skipped. */
export function readOnlyMounts(workspace: string, mountedAt: string, paths: string[]): string[] {
  const wanted = new Set(
    paths
      .map((path) => resolve(workspace, path))
      .filter((path) => isWithin(path, workspace) && realPath(path) === path && (isFile(path) || isFolder(path))),
  );
  const flags = new Map<string, string>();
  for (const path of wanted) {
    const above = foldersAbove(path, workspace);
    if (above.some((folder) => wanted.has(folder))) continue;
    // A mount point cannot be renamed. Otherwise a folder above could be moved aside and rebuilt with other files.
    for (const folder of above.slice(1)) flags.set(folder, "--bind");
    flags.set(path, "--ro-bind");
  }
  if (flags.size > MAX_READ_ONLY_MOUNTS) {
    throw new BelayError(
      "bad_input",
      `Over ${MAX_READ_ONLY_MOUNTS} separate files and folders are protected. Protect whole folders instead.`,
    );
  }
  return [...flags].flatMap(([path, flag]) => [flag, path, join(mountedAt, relative(workspace, path))]);
}

/** From the workspace down to the path's own folder. */
function foldersAbove(path: string, workspace: string): string[] {
  return path === workspace ? [] : [...foldersAbove(dirname(path), workspace), dirname(path)];
}
