// Plain JavaScript, because set-up and the database's keeper run it without a build.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, constants, mkdirSync, openSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const LONGEST_PAUSE_MS = 250;
const MACOS_O_EXLOCK = 0x20;
const OPEN_FLAGS = constants.O_RDONLY | constants.O_CREAT;

/**
 * Takes the kernel's lock on a file, unless someone holds it. The lock lasts until every copy of the returned
 * descriptor is closed, so the death of its holder frees it, and a child that inherits the descriptor shares it.
 * @param {string} path
 * @returns {Promise<number | undefined>}
 */
export async function tryLock(path) {
  mkdirSync(dirname(path), { recursive: true });
  if (process.platform === "darwin") return openLocked(path);
  const descriptor = openSync(path, OPEN_FLAGS, 0o644);
  let locked = false;
  try {
    locked = await flock(descriptor, path);
    return locked ? descriptor : undefined;
  } finally {
    if (!locked) closeSync(descriptor);
  }
}

/**
 * @param {string} path
 * @param {() => void} [onWait] Called once, if the lock is taken.
 * @returns {Promise<number>} The descriptor that holds the lock.
 */
export async function waitForLock(path, onWait) {
  let descriptor = await tryLock(path);
  if (descriptor === undefined) onWait?.();
  for (let pause = 10; descriptor === undefined; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
    await sleep(pause);
    descriptor = await tryLock(path);
  }
  return descriptor;
}

/**
 * @template T
 * @param {string} path
 * @param {(descriptor: number) => Promise<T>} work
 * @param {() => void} [onWait] Called once, if the lock is taken.
 * @returns {Promise<T>}
 */
export async function withLock(path, work, onWait) {
  const descriptor = await waitForLock(path, onWait);
  try {
    return await work(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/**
 * Node has no flock(2). The flock program locks the open file that it shares with us, and the lock outlives it.
 * @param {number} descriptor
 * @param {string} path
 * @returns {Promise<boolean>}
 */
async function flock(descriptor, path) {
  const child = spawn("flock", ["-n", "3"], {
    stdio: ["ignore", "ignore", "pipe", descriptor],
    env: { ...process.env, PATH: `/usr/bin:/bin:${process.env.PATH ?? ""}` },
  });
  let complaint = "";
  child.stderr?.on("data", (chunk) => (complaint += chunk));
  const [code] = await once(child, "close").catch((cause) => {
    throw new Error(`Cannot lock ${path}: flock did not start (${cause.code}). Install util-linux.`, { cause });
  });
  if (code !== 0 && complaint) throw new Error(`Cannot lock ${path}: ${complaint.trim()}. Use a local disk.`);
  return code === 0;
}

/**
 * @param {string} path
 * @returns {number | undefined}
 */
function openLocked(path) {
  try {
    return openSync(path, OPEN_FLAGS | MACOS_O_EXLOCK | constants.O_NONBLOCK, 0o644);
  } catch (error) {
    if (/** @type {NodeJS.ErrnoException} */ (error).code === "EAGAIN") return undefined;
    throw error;
  }
}
