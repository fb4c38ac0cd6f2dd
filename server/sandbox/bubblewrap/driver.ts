import { spawn, spawnSync, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { realpath } from "node:fs/promises";
import type { Duplex } from "node:stream";
import { text } from "node:stream/consumers";
import { SHELF } from "@/server/base/shelf";
import type { Settings } from "@/server/machine/settings";
import { allowsAnything } from "@/server/outbound/host-rules";
import type { Driver, Launched } from "../driver";
import { hiddenPaths, outside } from "../hidden";
import { kill, waitUntilGone } from "../inside/process-marks.mjs";
import { processRlimit } from "../limits/backstops";
import type { Storage } from "../limits/disk-usage";
import { findToolchains, searchPath } from "../toolchains/find";
import { commandUser, giveTo, isRoot } from "../user";
import { COPY_FROM_CACHES, HOME, KIT, OLDER_PNPM, PIPES, SCRATCH, SETTINGS, WORKSPACE } from "../view";
import { fixFor } from "./fixes";
import { LAUNCHER, layOut, PROXY_SOCKET, type Layout } from "./layout";

const READ_OWN_FILES = "--unshare-user --uid 0 --cap-add CAP_DAC_READ_SEARCH --ro-bind / / --die-with-parent".split(
  " ",
);

// The descriptors after the supervisor's channel.
const INFO_FD = 4;
const ARGS_FD = 5;
const FIRST_FILE_FD = 6;

export function bubblewrapDriver(program: string, settings: Settings): Driver {
  const toolchains = findToolchains(settings.env);
  const asRoot = isRoot();
  const user = commandUser();
  const canSize = /--size\b/.test(spawnSync(program, ["--help"], { encoding: "utf8" }).stdout ?? "");
  // In a user namespace of its own, the operator can read folders that a command has made unreadable.
  const unlock = asRoot ? [] : [program, ...READ_OWN_FILES];

  return {
    facts: { driver: "bubblewrap", isolated: true },
    explain: (output) => fixFor(output, program),
    async prepare(options) {
      const [workspace, home] = await Promise.all([realpath(options.workspace), realpath(options.home)]);
      if (asRoot) await giveTo(user, [workspace, home]);
      const hidden = hiddenPaths(settings, options);
      const visible = outside(hidden, toolchains.path);
      const place = {
        workspace,
        home,
        hidden,
        user,
        asRoot,
        toolchains,
        canSize,
        kit: options.kit,
        shelf: options.shelf,
        readOnly: options.readOnly ?? [],
      };
      return {
        home: HOME,
        tempFolder: "/tmp",
        kit: options.kit ? { folder: options.kit, seenAt: KIT } : undefined,
        settingsFolder: SETTINGS,
        env: {
          ...COPY_FROM_CACHES,
          ...toolchains.env,
          ...(options.shelf && { BELAY_FILES: SHELF }),
          PATH: searchPath(visible, HOME),
        },
        firstScript: [allowsAnything(options.network) && OLDER_PNPM, toolchains.homeScript].filter(Boolean).join("\n"),
        async launch(plan) {
          const child = startBubblewrap(program, layOut({ ...place, sealHome: options.sealHome }, plan, FIRST_FILE_FD));
          const { firstPid, end } = follow(child);
          return {
            process: child,
            channel: child.stdio[3] as Duplex,
            start: {
              workspace: WORKSPACE,
              pipeFolder: PIPES,
              launcher: LAUNCHER,
              user: asRoot ? user : undefined,
              maxProcesses: processRlimit(plan.limits, asRoot),
              proxySocket: plan.proxySocket && PROXY_SOCKET,
            },
            holdsProxySocket: true,
            async watched() {
              const root = await firstPid;
              if (!root) throw new Error("bubblewrap did not name the sandbox's first process.");
              return {
                root,
                keepsOrphans: true,
                storage: { folders: [workspace, home], scratch: scratchOf(root), unlock },
              };
            },
            end,
          };
        },
        dispose: async () => {},
      };
    },
  };
}

function startBubblewrap(program: string, { args, files, command }: Layout): ChildProcess {
  const inputs = [[...args, "--info-fd", `${INFO_FD}`, ""].join("\0"), ...files];
  // The environment is empty because the sandbox's first process keeps it. Detached, so that Ctrl-C reaches only Belay.
  const child = spawn(program, ["--args", `${ARGS_FD}`, ...command], {
    cwd: "/",
    env: {} as NodeJS.ProcessEnv,
    detached: true,
    stdio: ["ignore", "ignore", "pipe", "pipe", "pipe", ...inputs.map(() => "pipe" as const)],
  });
  inputs.forEach((input, index) => {
    const stream = child.stdio[ARGS_FD + index] as Duplex;
    // A bubblewrap that stops reading says why on stderr.
    stream.on("error", () => stream.destroy()).end(input, () => stream.destroy());
  });
  return child;
}

function scratchOf(firstPid: number): Storage["scratch"] {
  return Object.fromEntries([...SCRATCH, PIPES].map((path) => [path, `/proc/${firstPid}/root${path}`]));
}

/** The kernel ends a process namespace with its first process, which is the last of them to go. */
function follow(child: ChildProcess): { firstPid: Promise<number | undefined>; end: Launched["end"] } {
  const exited = Promise.allSettled([once(child, "exit")]);
  let firstPid: number | undefined;
  const informed = text(child.stdio[INFO_FD] as Duplex).then(
    (info) => (firstPid = Number(/"child-pid": *(\d+)/.exec(info)?.[1]) || undefined),
    () => undefined,
  );
  const end = async (): Promise<void> => {
    if (!firstPid) child.kill("SIGKILL");
    else if (child.exitCode === null && child.signalCode === null) kill(firstPid);
    await Promise.all([exited, informed]);
    if (firstPid && !(await waitUntilGone(firstPid))) throw new Error(`The sandbox's process ${firstPid} did not end.`);
  };
  return { firstPid: informed, end };
}
