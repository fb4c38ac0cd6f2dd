import { execFile } from "node:child_process";
import { lstat, mkdir, unlink } from "node:fs/promises";
import { resolve } from "node:path";
import { promisify } from "node:util";
import { codeOf } from "@/server/base/errors";

const run = promisify(execFile);

/** Copies what `from` holds into `to`, which is made when missing. Keeps modes, owners, symlinks and times. */
export async function copyFolder(from: string, to: string): Promise<void> {
  await mkdir(to, { recursive: true });
  const cloneFlag = process.platform === "darwin" ? "-c" : "--reflink=auto";
  await run("cp", ["-a", cloneFlag, `${resolve(from)}/.`, resolve(to)]);
}

/** Removes a folder of any depth, read-only parts included. Follows no symlink. A missing folder is no error. */
export async function removeFolder(path: string): Promise<void> {
  if (path === "") throw new Error("removeFolder needs a path.");
  const target = resolve(path);
  const stats = await lstat(target).catch((error: unknown) => {
    if (codeOf(error) !== "ENOENT") throw error;
  });
  if (!stats) return;
  if (!stats.isDirectory()) return unlink(target);
  try {
    await run("rm", ["-rf", target]);
  } catch {
    // What chmod cannot change, the second rm reports.
    await run("chmod", ["-R", "u+rwx", target]).catch(() => undefined);
    await run("rm", ["-rf", target]);
  }
}
