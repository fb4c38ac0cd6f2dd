import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Duplex } from "node:stream";
import { supervisorFolder, type Launched, type LaunchPlan } from "./driver";
import { killMarked } from "./inside/process-marks.mjs";
import { systemBash } from "./session";

const SHUT_DOWN_GRACE_MS = 6_000;

interface HostPlace {
  workspace: string;
  home: string;
  tempFolder: string;
}

/** Starts a supervisor that shares this machine's files and processes. `under` is a program that confines it. */
export async function launchOnHost(
  { handover, proxySocket }: LaunchPlan,
  { workspace, home, tempFolder }: HostPlace,
  under: string[] = [],
): Promise<Launched> {
  for (const [path, content] of handover.files) await writeFile(path, content, { mode: 0o600 });
  const launcher = systemBash();
  const [program = "", ...args] = [...under, process.execPath, join(supervisorFolder(), "supervisor.mjs")];
  // Detached, so that Ctrl-C leaves it to see its channel close and end the commands.
  const child = spawn(program, args, {
    cwd: "/",
    env: {} as NodeJS.ProcessEnv,
    detached: true,
    stdio: ["ignore", "ignore", "pipe", "pipe"],
  });
  const exited = Promise.allSettled([once(child, "exit")]);
  return {
    process: child,
    channel: child.stdio[3] as Duplex,
    start: { workspace, pipeFolder: tempFolder, launcher, proxySocket },
    holdsProxySocket: false,
    async watched() {
      if (process.platform !== "linux" || !child.pid) return undefined;
      return {
        root: child.pid,
        keepsOrphans: false,
        storage: { folders: [workspace, home, tempFolder], scratch: {}, unlock: [] },
      };
    },
    async end(marks) {
      const timer = setTimeout(() => child.kill("SIGKILL"), SHUT_DOWN_GRACE_MS);
      await exited;
      clearTimeout(timer);
      await killMarked(marks.first, marks.last);
    },
  };
}
