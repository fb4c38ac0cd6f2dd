import type { Stats } from "node:fs";
import { BelayError, codeOf } from "@/server/base/errors";
import type { OpenFile, OpenFolder } from "../disk/open-folder";
import { withFile, withFolder, withParent } from "../disk/reach";
import { namesOf, quotePath, treePath, type RawPath } from "../paths";

export const MAX_OUTPUT_BYTES = 30_000;
const MAX_PATH_BYTES = 4096;
/** As in git, a NUL this near the start makes a file binary. */
const BINARY_PROBE_BYTES = 8000;

/** Both texts are written for a model. */
export type FileResult = { ok: true; output: string } | Refusal;
/** `missing`: what the caller took to be there is not. */
export type Refusal = { ok: false; error: string; missing?: "path" | "text" };

const CAUSES: Record<string, string> = {
  EACCES: "permission denied. Change its permissions with chmod first",
  EPERM: "the operation is not permitted",
  EISDIR: "it is a folder",
  ENOENT: "its folder has gone. Try again",
  ENAMETOOLONG: "a name in it is too long",
  EILSEQ: "the file system refuses its name",
  ENOSPC: "the disk is full",
  EDQUOT: "the disk quota is used up",
  EROFS: "the file system is read-only",
};

export function succeed(output: string): FileResult {
  return { ok: true, output };
}

export function refuse(error: string): Refusal {
  return { ok: false, error };
}

/** Runs one operation on a resolved path, and turns the failures that an agent can cause into refusals. */
export async function operate(
  folder: string,
  resolvedPath: string,
  operation: (root: OpenFolder, path: RawPath) => Promise<FileResult>,
): Promise<FileResult> {
  const path = treePath(resolvedPath);
  const malformed = malformedPath(path);
  if (malformed) return malformed;
  if (resolvedPath.startsWith("/") || namesOf(path).includes("..")) return outside(resolvedPath);
  try {
    return await withFolder(folder, "as-is", (root) => operation(root, path));
  } catch (error) {
    return refusalFor(error, path);
  }
}

export function malformedPath(path: RawPath): Refusal | undefined {
  if (path.length > MAX_PATH_BYTES) return refuse(`The path is longer than ${MAX_PATH_BYTES} bytes.`);
  return path.includes("\0") ? refuse("The path holds a NUL character.") : undefined;
}

export function outside(path: string): Refusal {
  return refuse(`${JSON.stringify(path)} leads outside the workspace. Use a path relative to the workspace's root.`);
}

/** Rethrows an error that is no fault of the path. */
export function refusalFor(error: unknown, path: RawPath): Refusal {
  if (error instanceof BelayError) return refuse(error.message);
  const cause = CAUSES[codeOf(error) ?? ""];
  if (!cause) throw error;
  return refuse(`Cannot use ${quotePath(path)}: ${cause}.`);
}

export function missing(path: RawPath): Refusal {
  const error = `${quotePath(path)} does not exist. Use list_directory or search_files to find the right path.`;
  return { ok: false, error, missing: "path" };
}

export function notAFile(path: RawPath, stats: Stats | undefined): Refusal {
  if (!stats) return missing(path);
  const kind = stats.isDirectory() ? "a folder" : stats.isSymbolicLink() ? "a symlink" : "a pipe, socket or device";
  return refuse(`${quotePath(path)} is ${kind}, not a regular file.`);
}

export async function withRegularFile(
  root: OpenFolder,
  path: RawPath,
  action: (file: OpenFile, parent: OpenFolder, name: RawPath) => Promise<FileResult> | FileResult,
): Promise<FileResult> {
  if (path === "") return refuse('"." is a folder, not a regular file.');
  const result = await withParent(root, path, async (parent, name) => {
    const stats = parent.stat(name);
    if (!stats?.isFile()) return notAFile(path, stats);
    return withFile(parent, name, (file) => action(file, parent, name));
  });
  return result ?? missing(path);
}

/** Why a file that starts with these bytes cannot be handled as text. */
export function whyNotText(start: Buffer): string | undefined {
  const mark = start.toString("hex", 0, 2);
  if (mark === "fffe" || mark === "feff") return "UTF-16 text";
  return start.subarray(0, BINARY_PROBE_BYTES).includes(0) ? "a binary file" : undefined;
}
