// Plain JavaScript, because set-up and the database's keeper run it without a build.
import { spawn } from "node:child_process";

const KEPT_OUTPUT_CHARACTERS = 1_000_000;

// Reads the child's id, then waits. An end of input with no second line means that we died.
const WATCHDOG = 'read child && { read dismissed || kill -s "$0" -- "-$child"; }';

/**
 * @typedef {object} TetherOptions
 * @property {string} [cwd]
 * @property {Readonly<Record<string, string | undefined>>} [env]
 * @property {number} [uid]
 * @property {number} [gid]
 * @property {"ignore" | "pipe" | "inherit" | number} [output] Where stdout and stderr go.
 * @property {number[]} [descriptors] Become the child's descriptors 3, 4 and so on.
 * @property {"KILL" | "TERM" | "INT"} [signal] What the child's process group gets if this process dies first.
 */

/**
 * Starts a program in a process group of its own, which ends when this process does, even by SIGKILL.
 * @param {string} program
 * @param {string[]} args
 * @param {TetherOptions} [options]
 * @returns {import("node:child_process").ChildProcess}
 */
export function spawnTethered(program, args, options = {}) {
  const { output = "ignore", descriptors = [], signal = "KILL", env, ...rest } = options;
  const watchdog = spawn("/bin/sh", ["-c", WATCHDOG, signal], {
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
    cwd: "/",
  });
  watchdog.stdin.on("error", () => {});
  // The child announces itself, so there is no moment at which it runs unwatched.
  const line = 3 + descriptors.length;
  const child = spawn("/bin/sh", ["-c", `echo $$ >&${line} && exec "$0" "$@" ${line}>&-`, program, ...args], {
    ...rest,
    env: /** @type {NodeJS.ProcessEnv | undefined} */ (env),
    stdio: ["ignore", output, output, ...descriptors, watchdog.stdin],
    detached: true,
  });
  child.once("exit", () => watchdog.stdin.end("\n"));
  child.once("error", () => watchdog.stdin.end());
  return child;
}

/**
 * Runs a tethered program to its end. `output` is the tail of its stdout and stderr.
 * @param {string} program
 * @param {string[]} args
 * @param {TetherOptions} [options]
 * @returns {Promise<{ ok: boolean, output: string }>}
 */
export function runTethered(program, args, options = {}) {
  return new Promise((resolve, reject) => {
    const child = spawnTethered(program, args, { output: "pipe", ...options });
    let output = "";
    for (const stream of [child.stdout, child.stderr]) {
      stream?.setEncoding("utf8").on("data", (text) => (output = (output + text).slice(-KEPT_OUTPUT_CHARACTERS)));
    }
    child.once("error", reject);
    child.once("close", (code) => resolve({ ok: code === 0, output }));
  });
}
