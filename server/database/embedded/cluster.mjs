// Makes, starts and stops one Postgres server. Plain JavaScript, because the keeper runs it without a build.
import { once } from "node:events";
import { closeSync, existsSync, fsyncSync, mkdirSync, openSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { waitForLock } from "../../machine/lock.mjs";
import { runTethered, spawnTethered } from "../../machine/tether.mjs";
import { handOverIfRoot } from "./account.mjs";

const STOP_TIMEOUT_MS = 60_000;
const READY_POLL_MS = 4;

const SETTINGS = {
  listen_addresses: "",
  port: "5432",
  // Relative to the data folder, so that no BELAY_HOME is too long for a socket's address.
  unix_socket_directories: "..",
  max_connections: "300",
  jit: "off",
  log_checkpoints: "off",
  // A failed statement may hold what an agent read.
  log_min_error_statement: "panic",
};

/**
 * @typedef {object} RunningPostgres
 * @property {Promise<unknown>} ended Settles when the server's process ends, for whatever reason.
 * @property {() => Promise<void>} stop
 */

/**
 * Starts the server whose files are in `folder`, making them first if need be. Its socket is in `folder`/cluster,
 * and its superuser is `belay`. It ends when this process does.
 * @param {string} programs The folder that holds `postgres` and `initdb`.
 * @param {string} folder
 * @param {Record<string, string>} [settings]
 * @returns {Promise<RunningPostgres>}
 */
export async function startPostgres(programs, folder, settings = {}) {
  const cluster = join(folder, "cluster");
  const pidFile = join(cluster, "data", "postmaster.pid");
  const logFile = join(folder, "postgres.log");
  mkdirSync(cluster, { recursive: true, mode: 0o700 });

  // Every process of the server inherits this lock. Whoever gets it knows that the pid files are stale.
  const lock = await waitForLock(join(folder, "server.lock"), () => stopOrphan(pidFile));
  const clusterDescriptor = openSync(cluster, "r");
  if (existsSync(logFile)) renameSync(logFile, `${logFile}.previous`);
  const log = openSync(logFile, "a", 0o600);
  try {
    rmSync(pidFile, { force: true });
    rmSync(join(cluster, `.s.PGSQL.${settings.port ?? SETTINGS.port}.lock`), { force: true });

    const account = handOverIfRoot(cluster);
    // The account may be barred from the folders above. An inherited descriptor leads straight in.
    const reachable = account && process.platform === "linux" ? "/proc/self/fd/3" : cluster;
    const env = { PATH: "/usr/bin:/bin", LC_ALL: "C" };
    const options = { ...account, cwd: "/", env, descriptors: [clusterDescriptor, lock] };

    if (!existsSync(join(cluster, "data"))) {
      rmSync(join(cluster, "draft"), { recursive: true, force: true });
      const made = await runTethered(join(programs, "initdb"), initdbArguments(join(reachable, "draft")), options);
      if (!made.ok) throw new Error(causeIn(made.output));
      renameSync(join(cluster, "draft"), join(cluster, "data"));
      fsyncSync(clusterDescriptor);
    }

    const flags = Object.entries({ ...SETTINGS, ...settings }).flatMap(([name, value]) => ["-c", `${name}=${value}`]);
    const args = ["-D", join(reachable, "data"), ...flags];
    const server = spawnTethered(join(programs, "postgres"), args, { ...options, output: log, signal: "INT" });
    await once(server, "spawn");
    const ended = once(server, "exit");
    while (linesOf(pidFile)[7]?.trim() !== "ready") {
      if (server.exitCode !== null || server.signalCode) throw new Error(causeIn(linesOf(logFile).join("\n")));
      await sleep(READY_POLL_MS);
    }
    return { ended, stop: () => stop(server, ended) };
  } finally {
    for (const descriptor of [lock, clusterDescriptor, log]) closeSync(descriptor);
  }
}

/**
 * @param {string} target
 * @returns {string[]}
 */
function initdbArguments(target) {
  return [
    `--pgdata=${target}`,
    "--username=belay",
    "--encoding=UTF8",
    "--locale=C",
    `--lc-ctype=${process.platform === "darwin" ? "en_US.UTF-8" : "C.UTF-8"}`,
    "--auth-local=trust",
    "--auth-host=scram-sha-256",
  ];
}

/**
 * @param {import("node:child_process").ChildProcess} server
 * @param {Promise<unknown>} ended
 * @returns {Promise<void>}
 */
async function stop(server, ended) {
  server.kill("SIGINT");
  const insist = setTimeout(() => server.kill("SIGQUIT"), STOP_TIMEOUT_MS);
  await ended;
  clearTimeout(insist);
}

/**
 * Asks a server that outlived its keeper to stop.
 * @param {string} pidFile
 * @returns {void}
 */
function stopOrphan(pidFile) {
  const pid = Number(linesOf(pidFile)[0]);
  try {
    if (pid > 1) process.kill(pid, "SIGINT");
  } catch {
    // It has just ended by itself.
  }
}

/**
 * @param {string} file
 * @returns {string[]}
 */
function linesOf(file) {
  try {
    return readFileSync(file, "utf8").split("\n");
  } catch {
    return [];
  }
}

/**
 * @param {string} output
 * @returns {string}
 */
function causeIn(output) {
  const cause = /(?:FATAL|PANIC|error): +(.+)/.exec(output)?.[1];
  return cause ?? (output.trim().split("\n").at(-1) || "it ended without a message");
}
