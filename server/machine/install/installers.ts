import { rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { findExecutable, INSTALLED_MARK, isRoot, OLDEST_POSTGRES, type ProgramName } from "../program-search";
import { installWithApt, unpackFromApt } from "./apt";
import { type Installer, runTool, type Wanted } from "./installer";

const HOMEBREW_POSTGRES = 17;

interface PackageManager {
  command: [program: string, ...args: string[]];
  /** The packages whose name is not the program's. */
  packages: Partial<Record<ProgramName, string>>;
}

const LINUX_MANAGERS: PackageManager[] = [
  { command: ["dnf", "install", "-y"], packages: { postgres: "postgresql-server" } },
  { command: ["zypper", "--non-interactive", "install"], packages: { postgres: "postgresql-server" } },
  { command: ["pacman", "-S", "--noconfirm", "--needed"], packages: { postgres: "postgresql" } },
  { command: ["apk", "add"], packages: { postgres: "postgresql" } },
];

/** The ways to get a program on this machine, best first. */
export function installersFor(wanted: Wanted): Installer[] {
  const installers: Installer[] = [];
  const hasApt = process.platform === "linux" && findExecutable("apt-get", wanted.settings) !== undefined;
  if (hasApt && isRoot()) installers.push({ label: "apt-get", install: () => installWithApt(wanted) });
  if (hasApt) installers.push({ label: "apt-get download", install: () => unpackFromApt(wanted) });

  const [manager, ...args] = systemCommand(wanted) ?? [];
  const path = manager && findExecutable(manager, wanted.settings);
  if (path && (manager === "brew" ? !isRoot() : isRoot())) {
    installers.push({ label: manager, install: async () => void (await runTool(path, args, wanted.settings)) });
  }

  const conda = ["micromamba", "mamba", "conda"].map((name) => findExecutable(name, wanted.settings)).find(Boolean);
  const spec = condaSpec(wanted);
  if (conda && spec) installers.push({ label: basename(conda), install: () => installWithConda(conda, spec, wanted) });
  return installers;
}

/** What a person can type when Belay could not install the program itself. */
export function manualCommand(wanted: Wanted): string | undefined {
  const { name, major, settings } = wanted;
  const sudo = isRoot() || process.platform === "darwin" ? "" : "sudo ";
  if (process.platform === "linux" && findExecutable("apt-get", settings)) {
    const postgres = major ? `postgresql-${major}` : "postgresql";
    return `${sudo}apt-get install ${{ postgres, redis: "redis-server", bubblewrap: name, chromium: name }[name]}`;
  }
  const command = systemCommand(wanted);
  return command && sudo + command.join(" ");
}

function systemCommand({ name, major, settings }: Wanted): string[] | undefined {
  if (process.platform === "darwin") {
    if (name === "bubblewrap") return undefined;
    if (name === "chromium") return ["brew", "install", "--cask", "google-chrome"];
    return ["brew", "install", name === "postgres" ? `postgresql@${major ?? HOMEBREW_POSTGRES}` : name];
  }
  const manager = LINUX_MANAGERS.find(({ command }) => findExecutable(command[0], settings));
  return manager && [...manager.command, manager.packages[name] ?? name];
}

function condaSpec({ name, major }: Wanted): string | undefined {
  switch (name) {
    case "postgres":
      return major ? `postgresql=${major}` : `postgresql>=${OLDEST_POSTGRES}`;
    case "redis":
      return "redis-server";
    case "bubblewrap":
      return "bubblewrap";
    case "chromium":
      return undefined;
  }
}

async function installWithConda(conda: string, spec: string, { folder, settings }: Wanted): Promise<void> {
  rmSync(folder, { recursive: true, force: true });
  await runTool(conda, ["create", "-y", "-p", folder, "--override-channels", "-c", "conda-forge", spec], settings);
  writeFileSync(join(folder, INSTALLED_MARK), "");
}
