import { lstat, readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import picomatch from "picomatch";
import { BelayError, codeOf } from "@/server/base/errors";
import { removePaths } from "./disk/lay";
import { withFolder, withParent } from "./disk/reach";
import { describeSize } from "./limits";
import { treePath } from "./paths";

// Files that no checkpoint holds, such as reports and hidden tests, in a folder where untrusted code has run.
// None of this follows a symlink. Call it only once that folder's sandbox is closed.

const MAX_MATCHES = 2000;
const NEVER_SEARCHED = new Set([".git", "node_modules"]);

export interface LooseFile {
  path: string;
  bytes: Uint8Array;
  executable?: boolean;
}

/** Whatever is not a folder and matches the path or glob, or lies in a folder that does. */
export async function findFiles(folder: string, pattern: string): Promise<string[]> {
  const glob = pattern.replace(/^(\.\/)+/, "").replace(/\/+$/, "");
  const matches = picomatch([glob, `${glob}/**`], { dot: true });
  const { base } = picomatch.scan(glob);
  const leadsTo = (path: string): boolean => `${base}/`.startsWith(`${path}/`);
  const found: string[] = [];
  const visit = async (parent: string): Promise<void> => {
    for (const entry of await readdir(join(folder, parent), { withFileTypes: true }).catch(noneIfUnreadable)) {
      const path = parent ? `${parent}/${entry.name}` : entry.name;
      if (!entry.isDirectory()) {
        if (path === glob || matches(path)) found.push(path);
      } else if (leadsTo(path) || ((base === "" || path.startsWith(`${base}/`)) && !NEVER_SEARCHED.has(entry.name))) {
        await visit(path);
      }
      if (found.length > MAX_MATCHES)
        throw new BelayError("bad_input", `${pattern} matches over ${MAX_MATCHES} files.`);
    }
  };
  await visit("");
  return found.toSorted();
}

/** The files that `findFiles` finds. Throws `bad_input` for one that is no regular file, or over `limitBytes` in all. */
export async function readFiles(folder: string, pattern: string, limitBytes: number): Promise<LooseFile[]> {
  const files: LooseFile[] = [];
  let total = 0;
  for (const path of await findFiles(folder, pattern)) {
    const stats = await lstat(join(folder, path)).catch(() => undefined);
    if (!stats?.isFile()) throw new BelayError("bad_input", `${path} is not a regular file.`);
    total += stats.size;
    if (total > limitBytes)
      throw new BelayError("bad_input", `${pattern} is over the limit of ${describeSize(limitBytes)}.`);
    const bytes = await readFile(join(folder, path)).catch((error: unknown) => {
      throw codeOf(error) === "EACCES" ? new BelayError("bad_input", `${path} cannot be read.`) : error;
    });
    files.push({ path, bytes });
  }
  return files;
}

export function removeFiles(folder: string, paths: string[]): Promise<void> {
  return withFolder(folder, "write", (root) => removePaths(root, paths.map(treePath)));
}

/** Writes the files, in place of whatever stands at their paths or in the way of their folders. */
export function layFiles(folder: string, files: LooseFile[]): Promise<void> {
  return withFolder(folder, "write", async (root) => {
    for (const { path, bytes, executable } of files) {
      await withParent(
        root,
        treePath(path),
        async (parent, name) => {
          const wasExecutable = parent.stat(name)?.isFile() && ((parent.stat(name)?.mode ?? 0) & 0o100) !== 0;
          await parent.remove(name);
          parent.createFile(name, bytes, (executable ?? wasExecutable) ? 0o755 : 0o644);
        },
        async (parent, name) => {
          if (!parent.stat(name)?.isDirectory()) await parent.remove(name);
          return parent.makeFolder(name);
        },
      );
    }
  });
}

function noneIfUnreadable(error: unknown): [] {
  if (codeOf(error) === "EACCES" || codeOf(error) === "ENOENT" || codeOf(error) === "ENAMETOOLONG") return [];
  throw error;
}
