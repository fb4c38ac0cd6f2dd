import { statfs } from "node:fs/promises";
import { BelayError, messageOf } from "@/server/base/errors";

const LEAST_FREE_BYTES = 1024 * 1024;

function fullDisk(folder: string, cause?: unknown): BelayError {
  return new BelayError("setup", `The disk that holds ${folder} is full. Make room on it.`, { cause });
}

/** What failed on a full disk says nothing about the agent's work, so it must not be journalled as a result. */
export async function requireRoom(folder: string): Promise<void> {
  const { bavail, bsize, blocks, files, ffree } = await statfs(folder);
  // Some file systems count neither blocks nor files.
  if ((blocks > 0 && bavail * bsize < LEAST_FREE_BYTES) || (files > 0 && ffree === 0)) throw fullDisk(folder);
}

/** Node, git and cp each have their own words for a full disk. */
export function namingFullDisk(error: unknown, folder: string): unknown {
  const isPostgres = /could not (extend|write to) file/.test(messageOf(error));
  if (!/ENOSPC|EDQUOT|No space left on device|Disk quota exceeded|Out of diskspace/.test(messageOf(error)))
    return error;
  return fullDisk(isPostgres ? "the database" : folder, error);
}
