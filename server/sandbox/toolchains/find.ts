import { existsSync, readlinkSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type { Environment } from "@/server/machine/settings";
import {
  entriesOf,
  findInFolders,
  isFile,
  isFolder,
  isWithin,
  operatorHome,
  orNothing,
  pathFolders,
  realPath,
} from "../paths";
import { homeScript } from "./home-script";
import {
  INSTALL_PARTS,
  INSTALL_SECRETS,
  INSTALLERS,
  PROJECT_MARKS,
  SYSTEM_FOLDERS,
  TOOLCHAIN_MARKS,
  TOOLCHAIN_VARIABLES,
  UV,
  type Installer,
} from "./table";

const MAX_LINK_HOPS = 10;
const SYSTEM_PATH = ["/usr/local/bin", "/usr/bin", "/bin"];

export interface Toolchains {
  path: string[];
  env: Record<string, string>;
  /** Files and folders to mount read-only. They need not exist. */
  mounts: string[];
  /** Files among those that may hold credentials. */
  secrets: string[];
  /** Scripts among those to replace with one that does nothing. */
  rehashers: string[];
  /** Shows the sandbox's HOME what tools look for only there. */
  homeScript: string | undefined;
}

interface Machine {
  /** The operator's home, as named and with symlinks resolved. */
  homes: string[];
  roots: Map<Installer, string>;
}

/** What it takes to run the programs on the operator's PATH, without the rest of their home or their projects. */
export function findToolchains(env: Environment): Toolchains {
  const home = operatorHome(env);
  const roots = new Map(INSTALLERS.map((tool) => [tool, resolve(home, env[tool.variable] || tool.folder)]));
  const machine = { homes: [home, realPath(home) ?? home], roots };

  const path = pathFolders(env).filter((entry) => isFolder(entry) && isToolFolder(entry, machine));
  const programs = [process.execPath, ...path.flatMap((folder) => linkTargets(folder, machine))];
  const named = [env.JAVA_HOME, env.GOROOT].flatMap((root) => (root?.startsWith("/") ? join(root, "bin") : []));
  const folders = [...path, ...named.filter((folder) => isToolFolder(folder, machine))];
  const reached = [...folders, ...folders.map((folder) => realPath(folder) ?? folder), ...programs];
  const inUse = new Map(
    [...roots].filter(
      ([{ program }, root]) => reached.some((at) => isWithin(at, root)) || (program && findInFolders(program, path)),
    ),
  );

  const installs = [...new Set(reached.flatMap((at) => installOf(at, machine) ?? []))];
  const mounts = [
    ...reached,
    ...installs.flatMap(partsOfInstall),
    ...[...inUse].flatMap(([{ parts }, root]) => parts.map((part) => join(root, part))),
  ];
  const variables = [
    ...TOOLCHAIN_VARIABLES.flatMap((name) => (env[name] ? [[name, env[name]]] : [])),
    ...[...inUse].flatMap(([{ exported, variable }, root]) => (exported ? [[variable, root]] : [])),
  ];
  return {
    path: [...path, dirname(process.execPath), ...managedPythons(inUse.get(UV))],
    env: Object.fromEntries(variables),
    mounts: [...new Set(mounts)].filter((mount) => !holdsHome(mount, machine)),
    secrets: installs.flatMap((install) => INSTALL_SECRETS.map((name) => join(install, name))),
    rehashers: [...inUse].flatMap(([{ rehasher }, root]) => (rehasher ? join(root, rehasher) : [])).filter(isFile),
    homeScript: homeScript(inUse, home),
  };
}

/** What a set-up installs under HOME comes last, so that it cannot stand in for a toolchain. */
export function searchPath(folders: string[], home: string): string {
  const installed = [".local/bin", ".cargo/bin", "go/bin"].map((folder) => join(home, folder));
  return [...new Set([...folders, ...SYSTEM_PATH, ...installed])].join(":");
}

function isSystem(path: string): boolean {
  return SYSTEM_FOLDERS.some((folder) => isWithin(path, folder));
}

function holdsHome(path: string, { homes }: Machine): boolean {
  const real = realPath(path) ?? path;
  return homes.some((home) => [".config", ".local/share"].some((name) => isWithin(join(home, name), real)));
}

function isToolFolder(folder: string, machine: Machine): boolean {
  if (folder.split("/").includes("node_modules") || holdsHome(folder, machine)) return false;
  return !isInProject(realPath(folder) ?? folder, machine);
}

function isInProject(path: string, machine: Machine): boolean {
  // Installers are often git clones themselves, and so are home folders.
  if (isSystem(path) || [...machine.roots.values()].some((root) => isWithin(path, root))) return false;
  // A globally installed npm package has a package.json of its own.
  let folder = path.replace(/\/lib\/node_modules\/.*/, "");
  for (; !["/", "/tmp"].includes(folder) && !holdsHome(folder, machine); folder = dirname(folder)) {
    if (PROJECT_MARKS.some((mark) => existsSync(join(folder, mark)))) return true;
  }
  return false;
}

/** The programs outside the system that a folder's symlinks lead to, with each link on the way. */
function linkTargets(folder: string, machine: Machine): string[] {
  const links = entriesOf(folder).filter((entry) => entry.isSymbolicLink());
  const targets = links.flatMap(({ name }) => programHops(join(folder, name), machine));
  // A tool in a virtual environment (pipx, uv) runs on the Python that the environment links to.
  const pythons = targets.flatMap((target) => programHops(join(dirname(target), "python"), machine));
  return [...targets, ...pythons];
}

function programHops(link: string, machine: Machine): string[] {
  const hops: string[] = [];
  for (let at = link; hops.length < MAX_LINK_HOPS; hops.push(at)) {
    const target = orNothing(() => readlinkSync(at));
    if (target === undefined) break;
    at = resolve(realPath(dirname(at)) ?? dirname(at), target);
  }
  const outside = hops.filter((hop) => !isSystem(hop) && !isWithin(hop, "/etc"));
  return outside.length > 0 && isFile(link) && !outside.some((hop) => isInProject(hop, machine)) ? outside : [];
}

/** The folder whose `bin` or `lib/node_modules` holds a path. */
function installOf(path: string, machine: Machine): string | undefined {
  const bin = [path, dirname(path)].find((folder) => ["bin", "condabin"].includes(basename(folder)));
  const install = /^(.+?)\/lib\/node_modules\//.exec(path)?.[1] ?? (bin && dirname(bin));
  if (!install) return undefined;
  // ~/.local is shared with every program's data, so only its packages count.
  if (holdsHome(install, machine)) return /^.+?\/lib\/node_modules(?=\/)/.exec(path)?.[0];
  return install;
}

function partsOfInstall(install: string): string[] {
  const whole = basename(install) === "node_modules" || TOOLCHAIN_MARKS.some((mark) => existsSync(join(install, mark)));
  return whole ? [install] : INSTALL_PARTS.map((part) => join(install, part));
}

/** uv finds these on PATH, which leaves its own folder under HOME free for the Pythons that a set-up installs. */
function managedPythons(root: string | undefined): string[] {
  if (!root) return [];
  const names = entriesOf(root).map(({ name }) => name);
  const newestFirst = names.sort((a, b) => b.localeCompare(a, "en", { numeric: true }));
  return newestFirst.map((name) => join(root, name, "bin")).filter(isFolder);
}
