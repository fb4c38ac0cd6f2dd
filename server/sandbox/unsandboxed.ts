import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { Settings } from "@/server/machine/settings";
import { supervisorFolder, type Driver, type Launched, type LaunchPlan } from "./driver";
import { killMarked } from "./inside/process-marks.mjs";
import { systemBash } from "./session";
import { findToolchains, searchPath } from "./toolchains/find";

const SHUT_DOWN_GRACE_MS = 6_000;

/** Runs commands as the operator, with a clean environment and no isolation at all. */
export function unsandboxedDriver(settings: Settings): Driver {
  const toolchains = findToolchains(settings.env);
  return {
    facts: { driver: "none", isolated: false },
    async prepare(options) {
      const folder = await mkdtemp(join(tmpdir(), "belay-commands-"));
      const home = resolve(options.home);
      return {
        home,
        tempFolder: folder,
        kit: options.kit ? { folder: options.kit, seenAt: options.kit } : undefined,
        settingsFolder: folder,
        env: {
          ...toolchains.env,
          ...(options.shelf && { BELAY_FILES: options.shelf }),
          PATH: searchPath(toolchains.path, home),
        },
        launch: (plan) => launch(plan, resolve(options.workspace), home, folder),
        dispose: () => rm(folder, { recursive: true, force: true }),
      };
    },
  };
}

async function launch(
  { handover, proxySocket }: LaunchPlan,
  workspace: string,
  home: string,
  folder: string,
): Promise<Launched> {
  for (const [path, content] of handover.files) await writeFile(path, content, { mode: 0o600 });
  const launcher = systemBash();
  // Detached, so that Ctrl-C leaves it to see its channel close and end the commands.
  const child = spawn(process.execPath, [join(supervisorFolder(), "supervisor.mjs")], {
    cwd: "/",
    env: {} as NodeJS.ProcessEnv,
    detached: true,
    stdio: ["ignore", "ignore", "pipe", "pipe"],
  });
  const exited = Promise.allSettled([once(child, "exit")]);
  return {
    process: child,
    start: { workspace, pipeFolder: folder, launcher, proxySocket },
    holdsProxySocket: false,
    async watched() {
      if (process.platform !== "linux" || !child.pid) return undefined;
      return {
        root: child.pid,
        keepsOrphans: false,
        storage: { folders: [workspace, home, folder], scratch: {}, unlock: [] },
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
