import { readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { SHELF } from "@/server/base/shelf";
import { supervisorFolder, type LaunchPlan } from "../driver";
import { scratchBytes } from "../limits/backstops";
import { entriesOf, textOf } from "../paths";
import { guardedPaths } from "../read-only";
import { systemBash } from "../session";
import type { Toolchains } from "../toolchains/find";
import type { User } from "../user";
import { CARGO_CONFIG, etcFiles, HOME, KIT, OWN, PIPES, SCRATCH, SETTINGS, WORKSPACE } from "../view";
import { hostMounts } from "./host-mounts";

export const PROXY_SOCKET = `${OWN}/proxy`;
export const LAUNCHER = `${OWN}/launcher`;
const LOADER = `${OWN}/loader`;

const NAMESPACES = ["--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try"];
/** Root mounts from under folders that only root may enter; the supervisor then gives these up with its identity. */
const UNTIL_SUPERVISOR_STARTS = ["--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"];

export interface Place {
  workspace: string;
  home: string;
  sealHome?: boolean;
  kit: string | undefined;
  shelf?: string | undefined;
  /** Whether bubblewrap can size a tmpfs. */
  canSize: boolean;
  readOnly: string[];
  hidden: string[];
  toolchains: Toolchains;
  user: User;
  asRoot: boolean;
}

export interface Layout {
  args: string[];
  /** The contents that bubblewrap reads from `firstFd` onwards. */
  files: (string | Uint8Array)[];
  command: string[];
}

/** Everything that a sandbox sees, as bubblewrap's arguments. */
export function layOut(place: Place, { handover, proxySocket, limits }: LaunchPlan, firstFd: number): Layout {
  const files: Layout["files"] = [];
  const file = (path: string, content: string | Uint8Array, mode = "0444"): string[] => {
    const fd = firstFd + files.push(content) - 1;
    return ["--dir", dirname(path), "--perms", mode, "--ro-bind-data", `${fd}`, path];
  };
  const size = place.canSize ? ["--size", `${scratchBytes(limits)}`] : [];
  const scratch = (path: string): string[] => [...size, "--perms", "1777", "--tmpfs", path];
  const host = hostMounts([...place.toolchains.mounts, ...handover.folders], place.toolchains.secrets, place.hidden);
  const loader = dynamicLoader();
  const cargoConfig = handover.files.get(`${SETTINGS}/cargo.toml`);

  const args = [
    [...NAMESPACES, "--hostname", "sandbox", "--die-with-parent", "--new-session", "--chdir", "/"],
    ["--cap-drop", "ALL", ...(place.asRoot ? UNTIL_SUPERVISOR_STARTS : ["--unshare-user"])],
    ["--proc", "/proc", "--remount-ro", "/proc", "--dev", "/dev"],
    ...[...SCRATCH, PIPES].map(scratch),
    // It is a tmpfs too, and an ordinary user would own it.
    ["--remount-ro", "/dev"],
    ["--bind", place.workspace, WORKSPACE, "--dir", dirname(HOME), "--bind", place.home, HOME],
    place.sealHome ? ["--remount-ro", HOME] : [],
    host.args,
    ...host.emptyFiles.map((path) => file(path, "")),
    ...place.toolchains.rehashers.filter(host.shows).map((path) => file(path, "#!/bin/sh\n", "0555")),
    ...Object.entries({ ...etcFiles(place.user), ...mavenSettings() }).map(([path, content]) => file(path, content)),
    ...[...handover.files].map(([path, content]) => file(path, content)),
    cargoConfig ? file(CARGO_CONFIG, cargoConfig) : [],
    ...entriesOf(supervisorFolder()).map(({ name }) => file(`${OWN}/${name}`, textOf(join(supervisorFolder(), name)))),
    // The kernel closes a process whose program cannot be read to ptrace and /proc/PID, even for its own user.
    file(LAUNCHER, readFileSync(systemBash()), "0111"),
    file(LOADER, readFileSync(loader ?? process.execPath), "0111"),
    place.kit ? ["--ro-bind", place.kit, KIT] : [],
    place.shelf ? ["--ro-bind", place.shelf, SHELF] : [],
    proxySocket ? ["--ro-bind", proxySocket, PROXY_SOCKET] : [],
    // A mount point cannot be renamed.
    ...guardedPaths(place.workspace, place.readOnly).map(({ path, writable }) => [
      writable ? "--bind" : "--ro-bind",
      join(place.workspace, path),
      join(WORKSPACE, path),
    ]),
    ["--remount-ro", "/"],
  ].flat();
  return { args, files, command: [LOADER, ...(loader ? [process.execPath] : []), `${OWN}/supervisor.mjs`] };
}

/** The small program that loads Node, which is cheaper to copy than Node. A static Node has none. */
function dynamicLoader(): string | undefined {
  const mapped = readFileSync("/proc/self/maps", "utf8").match(/\/.*\.so[.\d]*/g) ?? [];
  return mapped.find((path) => /^ld(64)?[-.]/.test(basename(path)));
}

function mavenSettings(): Record<string, string> {
  const maven = textOf("/etc/maven/settings.xml").replace(/<!--.*?-->|<(servers|proxies)\b.*?<\/\1>/gs, "");
  return maven ? { "/etc/maven/settings.xml": maven.replace(/:\/\/[^/@<\s]*@/g, "://") } : {};
}
