import { readlinkSync } from "node:fs";
import { join, relative } from "node:path";
import picomatch from "picomatch";
import { entriesOf, isFolder, isWithin, orNothing, realPath } from "../paths";
import { PRIVATE_IN_SYSTEM, SYSTEM_FOLDERS } from "../toolchains/table";

/** The parts of /etc that programs need and that hold no secret. */
const isPublicInEtc = picomatch([
  "{alternatives,fonts,terminfo,localtime,timezone,locale.alias,mime.types,magic,protocols,services,shells}",
  "{ld.so.*,ld-musl-*,os-release,lsb-release,debian_version,alpine-release,crypto-policies,ca-certificates}",
  "{java,java-*,python3,python3.*,perl,php,R,chromium.d,groff}",
]);
const PUBLIC_DEEPER_IN_ETC = [
  ...["certs", "cert.pem", "ca-bundle.pem", "openssl.cnf"].map((name) => `ssl/${name}`),
  ...["ca-trust", "java", "tls/certs", "tls/cert.pem", "tls/openssl.cnf"].map((name) => `pki/${name}`),
  ...["m2.conf", "logging"].map((name) => `maven/${name}`),
];
/** The sandbox has its own of these. A host folder there is left out, as is one above them. */
const RESERVED = ["/workspace", "/home/sandbox", "/run/belay", "/proc", "/dev", "/sys"];
const NEVER_WHOLE = ["/tmp", "/var/tmp", "/etc"];

interface Mount {
  source: string;
  target: string;
}

export interface HostMounts {
  args: string[];
  /** Files to cover with an empty one. */
  emptyFiles: string[];
  shows: (path: string) => boolean;
}

/**
 * The read-only view of the host: the system, and `wanted` at the same paths.
 * `secrets` are covered. So are `hidden` paths, and nothing under those is mounted.
 */
export function hostMounts(wanted: string[], secrets: string[], hidden: string[]): HostMounts {
  const args: string[] = [];
  const mounts: Mount[] = [];
  const taken: string[] = [];
  const add = (target: string, source: string): void => {
    if (taken.some((folder) => isWithin(target, folder))) return;
    taken.push(target);
    mounts.push({ source, target });
    // bubblewrap would make the folders above a mount private to root.
    args.push("--dir", join(target, ".."), "--ro-bind", source, target);
  };

  for (const folder of SYSTEM_FOLDERS.filter(isFolder)) {
    const link = orNothing(() => readlinkSync(folder));
    if (link === undefined) add(folder, folder);
    else args.push("--symlink", link, folder);
    taken.push(folder);
  }

  const inEtc = entriesOf("/etc").flatMap(({ name }) => (isPublicInEtc(name) ? name : []));
  const paths = [...[...inEtc, ...PUBLIC_DEEPER_IN_ETC].map((name) => `/etc/${name}`), ...wanted];
  const candidates = paths.flatMap((path) => {
    const source = realPath(path);
    if (!source || hidden.some((folder) => isWithin(source, folder))) return [];
    return [path, source].filter(mayMountAt).map((target) => ({ source, target }));
  });
  for (const { target, source } of candidates.sort((a, b) => a.target.length - b.target.length)) add(target, source);

  const covered = [...hidden, ...[...PRIVATE_IN_SYSTEM, ...secrets].flatMap((path) => realPath(path) ?? [])];
  const emptyFolders: string[] = [];
  const emptyFiles: string[] = [];
  for (const path of [...new Set(covered)].sort()) {
    for (const { source, target } of mounts.filter((mount) => isWithin(path, mount.source))) {
      const shown = join(target, relative(source, path));
      if (emptyFolders.some((folder) => isWithin(shown, folder))) continue;
      (isFolder(path) ? emptyFolders : emptyFiles).push(shown);
    }
  }
  const shows = (path: string): boolean =>
    taken.some((folder) => isWithin(path, folder)) && !emptyFolders.some((folder) => isWithin(path, folder));

  args.push(...emptyFolders.flatMap((folder) => ["--tmpfs", folder]));
  // The supervisor needs Node wherever it lies.
  const node = process.execPath;
  if (!shows(node)) args.push("--dir", join(node, ".."), "--ro-bind", node, node);
  args.push(...emptyFolders.flatMap((folder) => ["--remount-ro", folder]));
  return { args, emptyFiles, shows };
}

function mayMountAt(target: string): boolean {
  if (RESERVED.some((folder) => isWithin(target, folder))) return false;
  return ![...RESERVED, ...NEVER_WHOLE].some((folder) => isWithin(folder, target));
}
