import { lstat, readdir } from "node:fs/promises";
import { codeOf } from "@/server/base/errors";

// Workers make and remove these folders at the same time, so any of them may be gone at any moment.

export function unlessGone(error: unknown): undefined {
  if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return undefined;
  throw error;
}

export async function namesIn(folder: string): Promise<string[]> {
  return (await readdir(folder).catch(unlessGone)) ?? [];
}

export async function isOlderThan(path: string, ageMs: number): Promise<boolean> {
  const stats = await lstat(path).catch(unlessGone);
  return stats !== undefined && Date.now() - stats.mtimeMs > ageMs;
}
