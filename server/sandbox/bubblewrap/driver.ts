import { execFile, spawn, spawnSync, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { realpath } from "node:fs/promises";
import type { Duplex } from "node:stream";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { BelayError, messageOf } from "@/server/base/errors";
import { SHELF } from "@/server/base/shelf";
import type { Settings } from "@/server/machine/settings";
import { allowsAnything } from "@/server/outbound/host-rules";
import type { Driver, Launched } from "../driver";
import { kill, waitUntilGone } from "../inside/process-marks.mjs";
import { processRlimit } from "../limits/backstops";
import type { Storage } from "../limits/disk-usage";
import { isWithin, orNothing, realPath } from "../paths";
import { findToolchains, searchPath } from "../toolchains/find";
import {
  HOME,
  KIT,
  LAUNCHER,
  layOut,
  PIPES,
  PROXY_SOCKET,
  SCRATCH,
  SETTINGS,
  WORKSPACE,
  type Layout,
  type User,
} from "./layout";

/** An id that distributions leave unassigned, so that no service of the host shares it. */
const UNPRIVILEGED: User = { uid: 60_999, gid: 60_999 };

// Nothing can be hard-linked from HOME into the workspace. pnpm would answer by moving its store into the workspace.
const PNPM_STORE = `${HOME}/.local/share/pnpm/store`;
const COPY_FROM_CACHES = { UV_LINK_MODE: "copy", pnpm_config_store_dir: PNPM_STORE };
const OLDER_PNPM = `mkdir -p ~/.config/pnpm && echo store-dir=${PNPM_STORE} > ~/.config/pnpm/rc`;

const READ_OWN_FILES = "--unshare-user --uid 0 --cap-add CAP_DAC_READ_SEARCH --ro-bind / / --die-with-parent".split(
  " ",
);

// The descriptors after the supervisor's channel.
const INFO_FD = 4;
const ARGS_FD = 5;
const FIRST_FILE_FD = 6;

export function bubblewrapDriver(program: string, settings: Settings): Driver {
  const toolchains = findToolchains(settings.env);
  const asRoot = process.getuid?.() === 0;
  const user = asRoot ? UNPRIVILEGED : { uid: process.getuid?.() ?? 0, gid: process.getgid?.() ?? 0 };
  const canSize = /--size\b/.test(spawnSync(program, ["--help"], { encoding: "utf8" }).stdout ?? "");
  // In a user namespace of its own, the operator can read folders that a command has made unreadable.
  const unlock = asRoot ? [] : [program, ...READ_OWN_FILES];

  return {
    facts: { driver: "bubblewrap", isolated: true },
    async prepare(options) {
      const [workspace, home] = await Promise.all([realpath(options.workspace), realpath(options.home)]);
      if (asRoot) await giveTo(user, [workspace, home]);
      const secret = [settings.home, ...socketFolders(settings.databaseUrl), workspace, home, ...(options.hide ?? [])];
      const hidden = secret.flatMap((path) => realPath(path) ?? []);
      const visible = toolchains.path.filter(
        (entry) => !hidden.some((path) => isWithin(realPath(entry) ?? entry, path)),
      );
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

async function giveTo({ uid, gid }: User, folders: string[]): Promise<void> {
  try {
    // chown walks by descriptor, so a folder swapped for a symlink on the way cannot lead it elsewhere.
    await promisify(execFile)("chown", ["-hRP", `${uid}:${gid}`, ...folders], {
      env: { ...process.env, PATH: "/usr/bin:/bin" },
    });
  } catch (error) {
    const cause = messageOf(error).trim().split("\n").at(-1);
    throw new BelayError(
      "setup",
      `The sandbox's user cannot own its folders (${cause}). Run Belay as an ordinary user.`,
    );
  }
}

function socketFolders(databaseUrl: string | undefined): string[] {
  const url = orNothing(() => new URL(databaseUrl ?? ""));
  const hosts = [url?.searchParams.get("host"), orNothing(() => decodeURIComponent(url?.hostname ?? ""))];
  return hosts.filter((host): host is string => host?.startsWith("/") ?? false);
}
