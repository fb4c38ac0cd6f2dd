// Where things are in a sandbox that has a file system of its own.
import type { User } from "./user";

export const WORKSPACE = "/workspace";
export const HOME = "/home/sandbox";
export const OWN = "/run/belay";
export const SETTINGS = `${OWN}/settings`;
export const PIPES = `${OWN}/pipes`;
export const KIT = `${OWN}/kit`;
export const SCRATCH = ["/tmp", "/var/tmp", "/dev/shm"];
/** Cargo reads its settings from the folders above the workspace, and no variable can name another file. */
export const CARGO_CONFIG = "/.cargo/config.toml";

// Nothing can be hard-linked from HOME into the workspace. pnpm would answer by moving its store into the workspace.
const PNPM_STORE = `${HOME}/.local/share/pnpm/store`;
export const COPY_FROM_CACHES = { UV_LINK_MODE: "copy", pnpm_config_store_dir: PNPM_STORE };
export const OLDER_PNPM = `mkdir -p ~/.config/pnpm && echo store-dir=${PNPM_STORE} > ~/.config/pnpm/rc`;

export function etcFiles({ uid, gid }: User): Record<string, string> {
  return {
    "/etc/passwd": `root:x:0:0::/root:/bin/sh\nsandbox:x:${uid}:${gid}::${HOME}:/bin/sh\nnobody:x:65534:65534::/:/bin/false\n`,
    "/etc/group": `root:x:0:\nsandbox:x:${gid}:\nnogroup:x:65534:\n`,
    "/etc/hosts": "127.0.0.1 localhost sandbox\n::1 ip6-localhost\n",
    "/etc/nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\nservices: files\nprotocols: files\n",
  };
}
