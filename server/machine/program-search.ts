import { spawnSync } from "node:child_process";
import { accessSync, constants, existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import type { Settings } from "./settings";

export type ProgramName = "bubblewrap" | "postgres" | "redis" | "chromium";

export const OLDEST_POSTGRES = 15;

/** Written last into a program's cache folder, so that an install that was cut short is never used. */
export const INSTALLED_MARK = "installed";

const EXECUTABLES = {
  bubblewrap: ["bwrap"],
  redis: ["redis-server", "valkey-server"],
  chromium: ["chromium", "chromium-browser", "google-chrome", "Chromium", "Google Chrome"],
};

const SYSTEM_FOLDERS = [
  "/usr/local/bin",
  "/usr/bin",
  "/bin",
  "/sbin",
  "/opt/homebrew/bin",
  "/Applications/Chromium.app/Contents/MacOS",
  "/Applications/Google Chrome.app/Contents/MacOS",
];

/** Where packages keep each major version of Postgres: the parent folder, and the name before the number. */
const POSTGRES_LAYOUTS = [
  ["/usr/lib/postgresql", ""],
  ["/usr", "pgsql-"],
  ["/usr/libexec", "postgresql"],
  ["/opt/homebrew/opt", "postgresql@"],
  ["/usr/local/opt", "postgresql@"],
] as const;

export function isRoot(): boolean {
  return process.getuid?.() === 0;
}

/** Shared by all of a user's BELAY_HOMEs. Root's lies outside its home, since unprivileged accounts run the programs. */
export function programCache(settings: Settings): string {
  if (isRoot()) return "/var/cache/belay/programs";
  const { XDG_CACHE_HOME: cache, HOME: home } = settings.env;
  return join(cache && isAbsolute(cache) ? cache : join(home || homedir(), ".cache"), "belay", "programs");
}

export function findExecutable(name: string, settings: Settings): string | undefined {
  return searchFolders(settings)
    .map((folder) => join(folder, name))
    .find(isExecutable);
}

export function searchForProgram(name: ProgramName, settings: Settings): string | undefined {
  const folders = [...searchFolders(settings), ...cachedFolders(name, settings)];
  if (name === "postgres") return searchForPostgres(folders, requiredPostgresMajor(settings));
  return EXECUTABLES[name].flatMap((file) => folders.map((folder) => join(folder, file))).find(isExecutable);
}

/** The major version that made the embedded database, which no other can open. */
export function requiredPostgresMajor(settings: Settings): number | undefined {
  try {
    return Number(readFileSync(join(settings.home, "postgres/cluster/data/PG_VERSION"), "utf8")) || undefined;
  } catch {
    return undefined;
  }
}

export function entriesOf(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

function searchForPostgres(otherFolders: string[], required: number | undefined): string | undefined {
  const fits = (major: number): boolean => (required ? major === required : major >= OLDEST_POSTGRES);
  const packaged = POSTGRES_LAYOUTS.flatMap(([parent, prefix]) =>
    entriesOf(parent)
      .filter((entry) => entry.startsWith(prefix))
      .map((entry) => ({ folder: join(parent, entry, "bin"), major: Number(entry.slice(prefix.length)) })),
  )
    .filter(({ folder, major }) => fits(major) && holdsPostgres(folder))
    .toSorted((a, b) => b.major - a.major);
  return packaged[0]?.folder ?? otherFolders.find((folder) => holdsPostgres(folder) && fits(askMajor(folder)));
}

function holdsPostgres(folder: string): boolean {
  if (!isExecutable(join(folder, "postgres")) || !isExecutable(join(folder, "initdb"))) return false;
  return !isRoot() || isOpenToAll(realpathSync(join(folder, "postgres")));
}

function isOpenToAll(path: string): boolean {
  return (statSync(path).mode & constants.S_IXOTH) !== 0 && (path === "/" || isOpenToAll(dirname(path)));
}

function askMajor(folder: string): number {
  const { stdout } = spawnSync(join(folder, "postgres"), ["--version"], { encoding: "utf8" });
  return Number(/\(PostgreSQL\) (\d+)/.exec(stdout ?? "")?.[1]);
}

function searchFolders(settings: Settings): string[] {
  return [...new Set([...(settings.env.PATH ?? "").split(delimiter).filter(isAbsolute), ...SYSTEM_FOLDERS])];
}

function cachedFolders(name: ProgramName, settings: Settings): string[] {
  const cache = programCache(settings);
  return entriesOf(cache)
    .filter((entry) => entry.startsWith(name) && existsSync(join(cache, entry, INSTALLED_MARK)))
    .map((entry) => join(cache, entry, "bin"));
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
