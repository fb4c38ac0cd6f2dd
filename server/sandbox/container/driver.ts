import type { ChildProcess } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtemp, realpath, rm } from "node:fs/promises";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Duplex } from "node:stream";
import { SHELF } from "@/server/base/shelf";
import type { Settings } from "@/server/machine/settings";
import { allowsAnything } from "@/server/outbound/host-rules";
import type { RuntimeName } from "../choice";
import type { Driver } from "../driver";
import { baseEnvironment } from "../environment";
import { GAPS } from "../gaps";
import type { Proof } from "../self-test/proofs";
import { searchPath } from "../toolchains/find";
import { commandUser, giveTo, isRoot } from "../user";
import { COPY_FROM_CACHES, HOME, KIT, OLDER_PNPM, PIPES, SETTINGS, WORKSPACE } from "../view";
import { IMAGE_PROGRAMS, LAUNCHER, runArguments } from "./arguments";
import { layOwnFiles, runMounts } from "./mounts";
import { Runtime, type Image } from "./runtime";

const SHUT_DOWN_GRACE_MS = 3_000;
const NO_HOST_PROGRAMS =
  "Browsers and agent presets run from Belay's own machine, and a container has only its image's programs. Unset BELAY_SANDBOX_IMAGE.";

const PROOFS: Proof[] = [
  {
    name: "the first process",
    fault: "Commands could tamper with their container's first process.",
    script: () => "[[ -e /proc/1/fd/1 ]]",
  },
  {
    // A runtime that cannot set them only warns. Version 1 of cgroups shows no limit on memory as a number of 19 digits.
    name: "limits",
    fault: "The runtime did not limit memory and processes. Give it the memory and pids cgroup controllers.",
    script: () => `cd /sys/fs/cgroup
      memory=$(cat memory.max || cat memory/memory.limit_in_bytes); processes=$(cat pids.max || cat pids/pids.max)
      ! [[ $memory =~ ^[0-9]{1,18}$ && $processes =~ ^[0-9]+$ ]]`,
  },
];

/** One container for each supervisor, from the operator's image. The runtime's program carries the channel. */
export async function containerDriver(kind: RuntimeName, imageName: string, settings: Settings): Promise<Driver> {
  const runtime = new Runtime(kind, settings.env);
  const image = await runtime.inspect(imageName);
  const [asRoot, user] = [isRoot(), commandUser()];
  const gaps = [GAPS.disk, ...(process.platform === "linux" ? [] : [GAPS.swappedFolders])];

  return {
    facts: { driver: kind, isolated: true, image: image.id, gaps },
    proofs: PROOFS,
    explain: () =>
      `${imageName} needs bash, coreutils, grep and Node 20 or later, and ${kind} must be able to mount ${tmpdir()} and BELAY_HOME as their owner.`,
    async prepare(options) {
      const [workspace, home] = await Promise.all([realpath(options.workspace), realpath(options.home)]);
      if (asRoot) await giveTo(user, [workspace, home]);
      const folder = await mkdtemp(join(tmpdir(), "belay-container-"));
      return {
        home: HOME,
        tempFolder: "/tmp",
        kit: options.kit ? { folder: options.kit, seenAt: KIT } : undefined,
        settingsFolder: SETTINGS,
        env: { ...COPY_FROM_CACHES, ...toolchainVariables(image), ...(options.shelf && { BELAY_FILES: SHELF }) },
        lacks: { hostPrograms: NO_HOST_PROGRAMS },
        programs: IMAGE_PROGRAMS,
        firstScript: allowsAnything(options.network) ? OLDER_PNPM : "",
        async launch({ handover, limits, proxySocket }) {
          const name = `belay-${randomUUID()}`;
          const mounts = [
            ...(await layOwnFiles(folder, user, handover)),
            ...runMounts({ ...options, workspace, home }),
          ];
          const child = runtime.start(runArguments({ runtime: kind, name, image: image.id, asRoot, mounts, limits }));
          const exited = Promise.allSettled([once(child, "exit")]);
          return {
            process: child,
            channel: Duplex.from({ readable: child.stdout, writable: child.stdin }),
            start: {
              workspace: WORKSPACE,
              pipeFolder: PIPES,
              launcher: LAUNCHER,
              user,
              proxySocket: proxySocket && `${PIPES}/proxy`,
              relaysProxy: true,
            },
            dialProxy: proxySocket ? () => connect({ path: proxySocket, allowHalfOpen: true }) : undefined,
            holdsProxySocket: false,
            watched: async () => undefined,
            end: () => endContainer(runtime, name, child, exited),
          };
        },
        dispose: () => rm(folder, { recursive: true, force: true }),
      };
    },
  };
}

/** The image's variables, but for those that would lead a tool's writes out of the sandbox's HOME. */
function toolchainVariables({ env }: Image): Record<string, string> {
  const own = [...Object.keys(baseEnvironment(HOME)), "GOPATH"];
  const kept = Object.entries(env).filter(([name]) => !own.includes(name));
  return { ...Object.fromEntries(kept), PATH: searchPath(env.PATH?.split(":") ?? [], HOME) };
}

/** The supervisor ends when its channel closes, and the container with it. Only a clean exit of the runtime's program shows that. */
async function endContainer(
  runtime: Runtime,
  name: string,
  child: ChildProcess,
  exited: Promise<unknown>,
): Promise<void> {
  const timer = setTimeout(() => child.kill("SIGKILL"), SHUT_DOWN_GRACE_MS);
  await exited;
  clearTimeout(timer);
  if (child.exitCode !== 0) await runtime.remove(name);
}
