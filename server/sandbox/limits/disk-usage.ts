import { spawn } from "node:child_process";
import { once } from "node:events";
import { statfsSync, statSync } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { createInterface } from "node:readline";
import { orNothing } from "../paths";
import type { Process } from "./processes";

/** The least that a file counts as, which also bounds how many there can be. */
export const FILE_BYTES = 4096;
const BLOCK_BYTES = 512;

export interface Usage {
  bytes: number;
  files: number;
}

/** Where a sandbox can write, as the host reaches it. */
export interface Storage {
  folders: string[];
  /** File systems that the sandbox has to itself, by the name that commands know. */
  scratch: Record<string, string>;
  /** A command that runs another with leave to read folders that their owner has locked. */
  unlock: string[];
}

/** Of the whole file system that holds the path. It costs one system call. */
export function fileSystemUsage(path: string): Usage & { isFull: boolean } {
  const found = orNothing(() => statfsSync(path));
  if (!found) return { bytes: 0, files: 0, isFull: false };
  const { blocks, bfree, bsize, files, ffree } = found;
  return { bytes: (blocks - bfree) * bsize, files: files - ffree, isFull: blocks > 0 && bfree === 0 };
}

/** Blocks and not lengths, and those of a hard-linked file once. `find` walks by descriptor and follows no symlink. */
export async function walk({ folders, unlock }: Storage, signal: AbortSignal): Promise<Usage> {
  const [program = "", ...args] = [...unlock, "find", ...new Set(folders), "-xdev", "-printf", "%b %n %y %D:%i\\n"];
  const env = { PATH: "/usr/bin:/bin" } as unknown as NodeJS.ProcessEnv;
  const child = spawn(program, args, { env, signal, stdio: ["ignore", "pipe", "ignore"] });
  const usage = { bytes: 0, files: 0 };
  const linked = new Set<string>();
  createInterface(child.stdout).on("line", (line) => {
    const [blocks, links, type, inode = ""] = line.split(" ");
    usage.files++;
    usage.bytes += Math.max(FILE_BYTES, linked.has(inode) ? 0 : Number(blocks) * BLOCK_BYTES);
    if (links !== "1" && type !== "d") linked.add(inode);
  });
  // Its exit code says only that a file went while it walked.
  await once(child, "close");
  if (usage.files === 0) throw new Error("GNU find did not run");
  return usage;
}

/** By process id: the bytes of files that have no name any more, which no walk finds. Each file counts once. */
export async function heldOpen(processes: Process[], { scratch }: Storage): Promise<Map<number, number>> {
  const countedWhole = Object.values(scratch).map((path) => orNothing(() => statSync(path).dev));
  const seen = new Set<string>();
  const held = new Map<number, number>();
  for (const { pid, folder } of processes) {
    const descriptors = await readdir(`${folder}/fd`).catch(() => []);
    for (const file of await Promise.all(descriptors.map((fd) => stat(`${folder}/fd/${fd}`).catch(() => undefined)))) {
      if (!file?.isFile() || file.nlink > 0 || countedWhole.includes(file.dev) || seen.has(`${file.dev}:${file.ino}`))
        continue;
      seen.add(`${file.dev}:${file.ino}`);
      held.set(pid, (held.get(pid) ?? 0) + file.blocks * BLOCK_BYTES);
    }
  }
  return held;
}
