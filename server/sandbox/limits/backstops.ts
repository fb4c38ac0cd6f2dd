import { release } from "node:os";
import { MIB, type Limits } from "@/server/contract/limits";
import { DEFAULT_LIMITS } from "./ceilings";

// What the kernel refuses between two looks of the watcher. These lie above the limits, so that the watcher still sees
// a breach and can say what happened.

export const FILE_BYTES_WHILE_FULL: number = MIB;

export function processBackstop({ processes }: Limits): number {
  return 2 * processes + 64;
}

/** The kernel counts a user's processes across the machine, and only since Linux 5.14 in each user namespace apart. */
export function processRlimit(limits: Limits, asRoot: boolean): number | undefined {
  // Root's sandboxes share one user.
  if (asRoot) return 4 * Math.max(limits.processes, DEFAULT_LIMITS.processes);
  const [major = 0, minor = 0] = release().split(".").map(Number);
  return major > 5 || (major === 5 && minor >= 14) ? processBackstop(limits) : undefined;
}

/** This bounds a file's length, so a low one would refuse sparse files that take no room. */
export function fileRlimit({ disk }: Limits): number {
  return Math.max(disk, DEFAULT_LIMITS.disk);
}

/** Temporary folders are kept in memory. */
export function scratchBytes({ memory, disk }: Limits): number {
  return Math.min(Math.ceil(memory / 2), disk);
}
