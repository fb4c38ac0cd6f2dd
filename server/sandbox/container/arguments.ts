import { BelayError } from "@/server/base/errors";
import type { Limits } from "@/server/contract/limits";
import type { RuntimeName } from "../choice";
import { scratchBytes } from "../limits/backstops";
import { SPARE_MEMORY } from "../limits/cgroup";
import { OWN, PIPES } from "../view";

export const SUPERVISOR = `${OWN}/supervisor`;
const PROGRAMS = `${OWN}/programs`;
export const LAUNCHER = `${PROGRAMS}/launcher`;
export const IMAGE_PROGRAMS = { bash: `${PROGRAMS}/bash`, node: `${PROGRAMS}/node` };
/** runc gives each the mode that the image has there, whatever was asked for. */
const TEMPORARY = ["/tmp", "/var/tmp", PIPES];
/** The threads of the supervisor and of the first process. */
const OWN_THREADS = 16;

// The first process stays root, so commands cannot open the channel that it holds too, and as a shell it reaps orphans.
// The kernel closes a process whose program cannot be read, as the launcher's, to ptrace and /proc/PID.
const BOOT = `set -e
hash bash node
chmod 1777 ${TEMPORARY.join(" ")}
cp "$(command -v bash)" ${LAUNCHER}
chmod 111 ${LAUNCHER}
ln -s "$(command -v bash)" "$(command -v node)" ${PROGRAMS}
node ${SUPERVISOR}/supervisor.mjs --stdio
exit`;

export interface Mount {
  source: string;
  target: string;
  writable?: boolean | undefined;
}

export interface Container {
  runtime: RuntimeName;
  name: string;
  image: string;
  /** Whether Belay runs as root. */
  asRoot: boolean;
  mounts: Mount[];
  limits: Limits;
}

/** Everything that a container is and sees, as the runtime's arguments. */
export function runArguments({ runtime, name, image, asRoot, mounts, limits }: Container): string[] {
  const size = scratchBytes(limits);
  const memory = limits.memory + SPARE_MEMORY;
  const podman = [
    // Its settings can make the host's namespaces the default.
    ["--pid=private", "--uts=private", "--read-only-tmpfs=false", "--http-proxy=false", "--systemd=false"],
    // Without root, only this leaves the operator's files the operator's in the container.
    asRoot ? [] : ["--userns=keep-id"],
  ];
  return [
    ["run", "--rm", "--interactive", "--pull=never", `--name=${name}`, "--label=belay.sandbox", "--hostname=sandbox"],
    // A log would hold every byte of the channel.
    ["--log-driver=none", "--no-healthcheck", "--init=false", "--stop-signal=SIGKILL"],
    ["--network=none", "--ipc=private", "--read-only", "--security-opt=no-new-privileges"],
    // The supervisor gives these up with its identity, before the first command.
    ["--user=0:0", "--cap-drop=ALL", "--cap-add=SETUID", "--cap-add=SETGID"],
    [`--memory=${memory}`, `--memory-swap=${memory}`, `--pids-limit=${limits.processes + OWN_THREADS}`],
    TEMPORARY.map((path) => `--tmpfs=${path}:rw,exec,nosuid,nodev,mode=1777,size=${size}`),
    [`--shm-size=${size}`, `--tmpfs=${PROGRAMS}:rw,exec,nosuid,nodev,mode=755`],
    ...(runtime === "podman" ? podman : []),
    mounts.map((mount) => `--mount=${mountOption(mount, runtime)}`),
    ["--workdir=/", "--entrypoint=bash", image, "-c", BOOT],
  ].flat();
}

/** Both runtimes read it as a line of CSV, so a comma or a quote in a path must not start another option. */
function mountOption({ source, target, writable }: Mount, runtime: RuntimeName): string {
  // Their reader drops a carriage return before a line feed, which would name another file.
  if (/\r\n/.test(source + target)) {
    throw new BelayError("bad_input", `${JSON.stringify(target)} cannot be mounted in a container. Rename it.`);
  }
  const paths = [`source=${source}`, `target=${target}`].map((field) => `"${field.replaceAll('"', '""')}"`);
  // SELinux keeps a container from files that lack the label. Every source is a folder that Belay made.
  const label = runtime === "podman" ? ["relabel=shared"] : [];
  return ["type=bind", ...paths, ...(writable ? [] : ["readonly"]), ...label].join(",");
}
