import { dirname, join } from "node:path";
import type { Guarded } from "../read-only";

/** Every path is a real one, because Seatbelt matches a file by where it is and not by how it was named. */
export interface Access {
  /** The system and the toolchains. */
  shared: string[];
  /** Unreadable, even under `shared`. */
  hidden: string[];
  /** Readable, even under `hidden`. */
  own: string[];
  workspace: string;
  guarded: Guarded[];
  /** Besides the workspace. */
  writable: string[];
  /** The ports of the host's loopback on which Belay listens for this session. */
  ports: number[];
}

const DEVICES = ["null", "zero", "random", "urandom", "dtracehelper"]
  .map((name) => `(literal "/dev/${name}")`)
  .join(" ");
const SYSCTL_GROUPS = ["hw.", "machdep.cpu.", "kern.os"].map((prefix) => `(sysctl-name-prefix "${prefix}")`);
const SYSCTLS = [
  "argmax",
  "boottime",
  "hostname",
  "maxfiles",
  "maxfilesperproc",
  "maxproc",
  "ngroups",
  "secure_kernel",
  "usrstack64",
  "version",
].map((name) => `(sysctl-name "kern.${name}")`);

const PROCESSES = [
  "(allow process-fork process-exec)",
  "(allow signal (target same-sandbox))",
  // Either of these two, if wider, shows the variables of the user's other processes.
  "(deny process-info*)",
  "(allow process-info* (target self))",
  `(allow sysctl-read ${[...SYSCTL_GROUPS, ...SYSCTLS].join(" ")} (sysctl-name "vm.loadavg"))`,
  // The names of users. No other service: not the keychain, the pasteboard, Launch Services or DNS.
  '(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))',
  // Python's multiprocessing.
  "(allow ipc-posix-sem)",
];

/**
 * The arguments of sandbox-exec. Of two rules that match, the later wins.
 * Paths are parameters and never part of the profile's text, so no name of a file can change a rule.
 */
export function seatbeltArguments({ shared, hidden, own, workspace, guarded, writable, ports }: Access): string[] {
  const names = new Map<string, string>();
  const rule = (action: string, filter: "subpath" | "literal", paths: string[]): string[] =>
    [...new Set(paths)].map((path) => {
      if (!names.has(path)) names.set(path, `PATH_${names.size}`);
      return `(${action} (${filter} (param "${names.get(path)}")))`;
    });
  const roots = [workspace, ...writable];
  const onTheWay = [...shared, ...own, ...roots].flatMap(foldersAbove);
  const inWorkspace = (isWritable: boolean): string[] =>
    guarded.filter((each) => each.writable === isWritable).map(({ path }) => join(workspace, path));

  const profile = [
    "(version 1)",
    "(deny default)",
    ...PROCESSES,
    `(allow file-read* file-write-data file-ioctl ${DEVICES} (subpath "/dev/fd"))`,
    '(allow file-read* (literal "/") (literal "/dev/stdin") (literal "/dev/stdout") (literal "/dev/stderr"))',
    ...rule("allow file-read* file-map-executable", "subpath", shared),
    ...rule("deny file-read* file-map-executable", "subpath", hidden),
    ...rule("allow file-read* file-map-executable", "subpath", [...own, ...roots]),
    // To resolve a path, a program looks at each folder on the way, and at these symlinks into /private.
    ...rule("allow file-read-metadata", "literal", ["/dev", "/etc", "/tmp", "/var", ...onTheWay]),
    ...rule("allow file-write* file-link", "subpath", roots),
    ...rule("deny file-write* file-link", "subpath", inWorkspace(false)),
    // A rename is an unlink. A root that was swapped for a symlink would lead Belay itself astray.
    ...rule("deny file-write-unlink", "literal", [...roots, ...inWorkspace(true)]),
    "(deny file-write-setugid)",
    // With a path, these mean Unix sockets. Nothing may listen on the loopback, which is the host's.
    "(allow system-socket (socket-domain AF_UNIX))",
    ...rule("allow network-bind network-inbound network-outbound", "subpath", roots),
    ...ports.map((port) => `(allow network-outbound (remote tcp "localhost:${port}"))`),
  ];
  return [...[...names].flatMap(([path, name]) => ["-D", `${name}=${path}`]), "-p", profile.join("\n")];
}

function foldersAbove(path: string): string[] {
  const parent = dirname(path);
  return parent === "/" ? [] : [parent, ...foldersAbove(parent)];
}
