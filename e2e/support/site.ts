import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { devNull, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { stringify } from "yaml";
import { copyReadyDatabase } from "../../server/database/testing/ready-database";
import { readSettings } from "../../server/machine/settings";
import { startWireServer } from "../../server/models/testing/wire-server";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const BELAY = join(ROOT, "bin", "belay");

const OWN_SETTINGS = /^(BELAY_|DATABASE_URL|REDIS_URL|ANTHROPIC_|OPENAI_|GEMINI_|npm_lifecycle|NODE_ENV|NODE_TEST)/;

export async function until(condition, what = "a condition") {
  const start = Date.now();
  // Ever more slowly, or many waiting tests would take the processor from what they wait for.
  const pause = () => sleep(Math.min(30 + (Date.now() - start) / 10, 500));
  for (; Date.now() < start + 100_000; await pause()) {
    const value = await condition();
    if (value) return value;
  }
  throw new Error(`Gave up waiting for ${what}.`);
}

export function git(folder, ...args) {
  const env = { ...process.env, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" };
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@belay.invalid"];
  return execFileSync("git", [...identity, ...args], { cwd: folder, env, encoding: "utf8", stdio: "pipe" }).trimEnd();
}

export function writeFiles(folder, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

export function commitAll(folder) {
  git(folder, "init", "--initial-branch=trunk");
  git(folder, "add", "--all");
  git(folder, "commit", "--message=Start");
}

/** A user's machine in small: a fresh BELAY_HOME, a folder to work in, and the real `belay` command. */
export function newSite(extraEnv = {}) {
  const folder = mkdtempSync(join(tmpdir(), "belay-e2e-"));
  const inherited = Object.entries(process.env).filter(([name]) => !OWN_SETTINGS.test(name));
  const home = join(folder, "home");
  const env = { ...Object.fromEntries(inherited), BELAY_HOME: home, BELAY_ROOTS: folder, ...extraEnv };
  const closers = [];
  let made = 0;

  function start(args, moreEnv = {}, cwd = folder) {
    const child = spawn(BELAY, args, {
      cwd,
      env: { ...env, ...moreEnv },
      stdio: ["ignore", "pipe", "pipe"],
      detached: true,
    });
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"])
      child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
    const ended = once(child, "close").then(([code]) => ({
      code,
      ...output,
      get json() {
        return JSON.parse(output.stdout);
      },
    }));
    const isRunning = () => child.exitCode === null && child.signalCode === null;
    const stop = (signal = "SIGTERM") => {
      // A terminal sends Ctrl-C to the whole process group.
      if (isRunning()) process.kill(signal === "SIGINT" ? -child.pid : child.pid, signal);
      return ended;
    };
    closers.push(() => stop());
    const printed = (pattern) =>
      until(() => {
        const match = pattern.exec(output.stdout + output.stderr);
        if (!match && !isRunning()) throw new Error(`belay ${args[0]} ended before ${pattern}:\n${output.stderr}`);
        return match;
      }, `belay ${args[0]} to print ${pattern}`);
    return { pid: child.pid, output, ended, stop, printed };
  }

  return {
    folder,
    home,
    env,
    start,
    belay: (...args) => start(args).ended,

    /** For tests that are not about the first start. */
    withReadyDatabase: () => copyReadyDatabase(readSettings(env)),

    repository(files) {
      const repository = join(folder, `repository-${++made}`);
      writeFiles(repository, files);
      commitAll(repository);
      return repository;
    },

    contract(fields) {
      const file = join(folder, `contract-${++made}.yaml`);
      writeFileSync(file, typeof fields === "string" ? fields : stringify(fields));
      return file;
    },

    /** The id of a model that replays these turns. */
    replay(turns) {
      const file = join(folder, `replay-${++made}.yaml`);
      writeFileSync(file, stringify(turns));
      return `replay/${file}`;
    },

    /** A scripted provider, which every later command of this site talks to. */
    async model(script) {
      const server = await startWireServer(script);
      closers.push(server.close);
      Object.assign(env, server.env);
      return server;
    },

    async up(verb = "up", ...flags) {
      const server = start([verb, "--port", "0", ...flags]);
      const [, url] = await server.printed(/running at (\S+)\n/);
      return { ...server, url };
    },

    async trace(runId) {
      const { stdout } = await start(["trace", runId, "--json"]).ended;
      return stdout
        .trimEnd()
        .split("\n")
        .map((line) => JSON.parse(line));
    },

    async remove() {
      for (const close of closers.toReversed()) await close();
      await until(() => processesUnder(folder).length === 0, "the site's processes to end");
      execFileSync("sh", ["-c", 'chmod -R u+rwx "$0"; rm -rf "$0"', folder]);
    },
  };
}

/** The command lines that name `text`, such as a folder or a marker. */
export function processesUnder(text) {
  const pids = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  return pids.map(commandLineOf).filter((line) => line.includes(text));
}

function commandLineOf(pid) {
  try {
    return readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ");
  } catch {
    // It has ended since the listing.
    return "";
  }
}
