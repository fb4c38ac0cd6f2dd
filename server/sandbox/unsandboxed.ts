import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { Settings } from "@/server/machine/settings";
import type { Driver } from "./driver";
import { launchOnHost } from "./on-host";
import { findToolchains, searchPath } from "./toolchains/find";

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
        launch: (plan) => launchOnHost(plan, { workspace: resolve(options.workspace), home, tempFolder: folder }),
        dispose: () => rm(folder, { recursive: true, force: true }),
      };
    },
  };
}
