import { mkdir, mkdtemp, realpath, rm } from "node:fs/promises";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { BelayError } from "@/server/base/errors";
import type { Settings } from "@/server/machine/settings";
import { supervisorFolder, type Driver } from "../driver";
import { GAPS } from "../gaps";
import { hiddenPaths, outside } from "../hidden";
import { joinStreams } from "../inside/streams.mjs";
import { launchOnHost } from "../on-host";
import { isFile, realPath } from "../paths";
import { guardedPaths } from "../read-only";
import { findToolchains, searchPath } from "../toolchains/find";
import { PRIVATE_IN_SYSTEM } from "../toolchains/table";
import { openHostPort } from "./host-port";
import { seatbeltArguments } from "./profile";
import { MACOS_FOLDERS, OPENSSL_FILES } from "./system";

const SANDBOX_EXEC = "/usr/bin/sandbox-exec";
const NO_LOOPBACK = "The macOS sandbox has no loopback of its own. Set BELAY_SANDBOX_IMAGE to use a container.";

/** macOS. Commands see the host's own paths, and a profile denies all but the few that they need. */
export function seatbeltDriver(settings: Settings, program: string = SANDBOX_EXEC): Driver {
  if (!isFile(program))
    throw new BelayError("setup", `seatbelt needs macOS, with its ${program}. Unset BELAY_SANDBOX.`);
  const toolchains = findToolchains(settings.env);
  const gaps = [GAPS.limits, GAPS.daemons, GAPS.hostPorts, GAPS.swappedFolders];

  return {
    facts: { driver: "seatbelt", isolated: true, gaps },
    explain: () =>
      "Belay must not itself run in a sandbox. `log show --last 2m --predicate 'sender == \"Sandbox\"'` shows what was denied. Set BELAY_SANDBOX_IMAGE to use a container instead.",
    async prepare(options) {
      const [workspace, home] = await Promise.all([realpath(options.workspace), realpath(options.home)]);
      const folder = await realpath(await mkdtemp(join(tmpdir(), "belay-")));
      const [tempFolder, settingsFolder] = [join(folder, "tmp"), join(folder, "settings")];
      await Promise.all([mkdir(tempFolder), mkdir(settingsFolder)]);
      const [proxy, door] = await Promise.all([openHostPort(), openHostPort()]);
      const hidden = hiddenPaths(settings, options);
      const [kit, shelf] = [options.kit, options.shelf].map((path) => path && realPath(path));
      return {
        home,
        tempFolder,
        kit: options.kit && kit ? { folder: options.kit, seenAt: kit } : undefined,
        settingsFolder,
        env: {
          ...toolchains.env,
          ...(shelf && { BELAY_FILES: shelf }),
          TMPDIR: tempFolder,
          LANG: "en_US.UTF-8",
          PATH: searchPath(outside(hidden, toolchains.path), home),
        },
        lacks: { loopback: NO_LOOPBACK },
        firstScript: toolchains.homeScript ?? "",
        openDoor(accept) {
          door.serve(accept);
          return door.port;
        },
        async launch({ proxySocket, ...plan }) {
          const tools = outside(hidden, [...toolchains.mounts, ...plan.handover.folders]);
          const args = seatbeltArguments({
            // A symlink on the way to a tool must be readable too.
            shared: [...MACOS_FOLDERS, ...tools, ...realPaths(tools)],
            hidden: [...hidden, ...realPaths([...PRIVATE_IN_SYSTEM, ...toolchains.secrets])],
            own: realPaths([process.execPath, supervisorFolder(), settingsFolder, home, kit, shelf, ...OPENSSL_FILES]),
            workspace,
            guarded: guardedPaths(workspace, options.readOnly ?? []),
            writable: options.sealHome ? [tempFolder] : [tempFolder, home],
            ports: [proxy.port, door.port],
          });
          if (proxySocket)
            proxy.serve((socket) => joinStreams(socket, connect({ path: proxySocket, allowHalfOpen: true })));
          const place = { workspace, home, tempFolder };
          const launched = await launchOnHost({ ...plan, proxySocket: undefined }, place, [program, ...args]);
          return { ...launched, proxyPort: proxySocket ? proxy.port : undefined };
        },
        async dispose() {
          [proxy, door].forEach((port) => port.close());
          await rm(folder, { recursive: true, force: true });
        },
      };
    },
  };
}

function realPaths(paths: (string | undefined)[]): string[] {
  return paths.flatMap((path) => (path && realPath(path)) || []);
}
