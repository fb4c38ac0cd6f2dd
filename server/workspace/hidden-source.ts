import { lstat, readdir, readFile, realpath } from "node:fs/promises";
import { join } from "node:path";
import { BelayError, codeOf } from "@/server/base/errors";
import { CACHE_NAMES } from "./disk/ignore";
import { describeSize, MAX_HIDDEN_BYTES, MAX_HIDDEN_FILES } from "./limits";
import type { LooseFile } from "./loose-files";
import { childPath, isWithin } from "./paths";

const SKIPPED = new Set([".git", ...CACHE_NAMES]);

/** Whether a path inside a hidden folder is git's or a cache, and so no hidden file. */
export function isSkippedInHidden(path: string): boolean {
  return path.split("/").some((name) => SKIPPED.has(name));
}

export function hiddenRefusal(source: string, problem: string): BelayError {
  return new BelayError("bad_input", `The hidden source ${JSON.stringify(source)} ${problem}`);
}

export function notRegularRefusal(source: string, path: string): BelayError {
  const subject = path ? `holds ${JSON.stringify(path)}, which is` : "is";
  return hiddenRefusal(source, `${subject} a symlink or a special file. Put a regular file in its place.`);
}

export function checkHiddenSize(source: string, files: number, bytes: number): void {
  if (files <= MAX_HIDDEN_FILES && bytes <= MAX_HIDDEN_BYTES) return;
  const limit = `${MAX_HIDDEN_FILES} files or ${describeSize(MAX_HIDDEN_BYTES)}`;
  throw hiddenRefusal(source, `takes the hidden files past their limit of ${limit}. Name only what the check needs.`);
}

/** The files at or under an absolute path, named relative to it; a single file is named "". `home` is BELAY_HOME. */
export async function readHiddenSource(source: string, home: string): Promise<LooseFile[]> {
  const files: LooseFile[] = [];
  let total = 0;
  const visit = async (root: string, path: string): Promise<void> => {
    const stats = await lstat(join(root, path));
    if (stats.isDirectory()) {
      const names = (await readdir(join(root, path))).filter((name) => !SKIPPED.has(name));
      for (const name of names.toSorted()) await visit(root, childPath(path, name));
      return;
    }
    if (!stats.isFile()) throw notRegularRefusal(source, path);
    checkHiddenSize(source, files.length + 1, (total += stats.size));
    files.push({ path, bytes: await readFile(join(root, path)), executable: (stats.mode & 0o100) !== 0 });
  };
  try {
    const [root, realHome] = [await realpath(source), await realpath(home).catch(() => home)];
    if (isWithin(root, realHome) || isWithin(realHome, root)) {
      throw hiddenRefusal(source, "overlaps BELAY_HOME, which holds Belay's own files. Keep it elsewhere.");
    }
    await visit(root, "");
    return files;
  } catch (error) {
    const code = codeOf(error);
    if (code === undefined) throw error;
    const cause = code === "ENOENT" || code === "ENOTDIR" ? "does not exist" : `cannot be read (${code})`;
    throw hiddenRefusal(source, `${cause}. Check the path; a relative one starts at the contract's folder.`);
  }
}
