// A command's processes are recognised by a mark: their limit on file locks, which Linux no longer enforces.
// Unlike a process group or a variable, it survives setsid, a double fork and `env -i`.
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";

const POLL_MS = 5;
const WATCH_MS = 250;
const PATIENCE_MS = 5_000;

/**
 * Kills the processes whose mark lies in a range, and waits for them to go.
 * @param {number} first
 * @param {number} last
 * @returns {Promise<boolean>} whether all have gone
 */
export async function killMarked(first, last) {
  const deadline = Date.now() + PATIENCE_MS;
  do {
    const marked = markedProcesses(first, last);
    // Counted before the kill: a process that was alive may have forked since the list was read.
    const anyAlive = marked.some(isAlive);
    marked.forEach(kill);
    if (!anyAlive) return true;
    await pause(POLL_MS);
  } while (Date.now() < deadline);
  return false;
}

/**
 * @param {number} pid
 * @returns {Promise<boolean>} whether it has gone
 */
export async function waitUntilGone(pid) {
  const deadline = Date.now() + PATIENCE_MS;
  while (isAlive(pid) && Date.now() < deadline) await pause(POLL_MS);
  return !isAlive(pid);
}

/**
 * @param {number} pid a process, or a process group when negative
 * @returns {void}
 */
export function kill(pid) {
  try {
    process.kill(pid, "SIGKILL");
  } catch {
    // It has already gone.
  }
}

/**
 * Resolves once no process with the mark is alive.
 * @param {number} mark
 * @returns {Promise<void>}
 */
export async function outlastMarked(mark) {
  // A daemon that forks while the list is read can be missed once.
  for (let misses = 0; misses < 2; await pause(WATCH_MS)) {
    misses = markedProcesses(mark, mark).some(isAlive) ? 0 : misses + 1;
  }
}

/**
 * @param {number} first
 * @param {number} last
 * @returns {number[]}
 */
function markedProcesses(first, last) {
  return processIds().filter((pid) => {
    const mark = Number(/^Max file locks +(\d+)/m.exec(readProcessFile(pid, "limits"))?.[1]);
    return mark >= first && mark <= last;
  });
}

/** @returns {number[]} */
function processIds() {
  return process.platform === "linux" ? readdirSync("/proc").map(Number).filter(Number.isInteger) : [];
}

/**
 * @param {number} pid
 * @returns {boolean}
 */
function isAlive(pid) {
  return /^State:\s+[^ZX\s]/m.test(readProcessFile(pid, "status"));
}

/**
 * @param {number} pid
 * @param {string} name
 * @returns {string} empty once the process has gone
 */
function readProcessFile(pid, name) {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "latin1");
  } catch {
    return "";
  }
}
