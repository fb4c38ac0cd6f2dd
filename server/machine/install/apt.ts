import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { entriesOf, INSTALLED_MARK, OLDEST_POSTGRES } from "../program-search";
import { runTool, type Wanted } from "./installer";

const PACKAGES = {
  bubblewrap: ["bubblewrap"],
  redis: ["redis-server"],
  chromium: ["chromium", "fonts-liberation"],
};

const EXECUTABLES = {
  bubblewrap: "usr/bin/bwrap",
  redis: "usr/bin/redis-server",
  // The launcher in usr/bin works only at its installed place.
  chromium: "usr/lib/chromium/chromium",
};

const DPKG_LOCK_WAIT_SECONDS = 300;

export async function installWithApt(wanted: Wanted): Promise<void> {
  await refreshLists(wanted, []);
  const options = ["--yes", "--no-install-recommends", "-o", `DPkg::Lock::Timeout=${DPKG_LOCK_WAIT_SECONDS}`];
  await runTool("apt-get", ["install", ...options, ...(await packagesFor(wanted, []))], wanted.settings);
}

/** Unpacks the system's packages, with the dependencies that the system lacks. It needs no root. */
export async function unpackFromApt(wanted: Wanted): Promise<void> {
  const { folder, settings } = wanted;
  const downloads = join(folder, "downloads");
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(join(downloads, "lists", "partial"), { recursive: true });

  // The system's lists may be stale or absent, and only root can refresh those.
  const ownLists = ["-o", `Dir::State::Lists=${join(downloads, "lists")}`, "-o", `Dir::Cache=${downloads}`];
  await refreshLists(wanted, ownLists);
  const packages = await packagesFor(wanted, ownLists);
  const simulate = [...ownLists, "install", "--simulate", "--no-install-recommends", ...packages];
  const plan = await runTool("apt-get", simulate, settings);
  const missing = plan.match(/(?<=^Inst )\S+/gm) ?? [];
  await runTool("apt-get", [...ownLists, "download", ...new Set([...packages, ...missing])], settings, downloads);

  for (const archive of readdirSync(downloads).filter((file) => file.endsWith(".deb"))) {
    await runTool("dpkg", ["-x", join(downloads, archive), join(folder, "root")], settings);
  }
  rmSync(downloads, { recursive: true });
  writeLaunchers(wanted);
  writeFileSync(join(folder, INSTALLED_MARK), "");
}

async function refreshLists(wanted: Wanted, options: string[]): Promise<void> {
  // One broken source fails the update, yet the others may have the package. If not, the next step says so.
  await runTool("apt-get", [...options, "update"], wanted.settings).catch(() => {});
}

async function packagesFor({ name, major, settings }: Wanted, options: string[]): Promise<string[]> {
  if (name !== "postgres") return PACKAGES[name];
  if (major) return [`postgresql-${major}`];
  const known = await runTool("apt-cache", [...options, "pkgnames", "postgresql-"], settings);
  const newest = Math.max(...(known.match(/(?<=^postgresql-)\d+$/gm) ?? []).map(Number));
  if (newest < OLDEST_POSTGRES) {
    throw new Error(`it offers no Postgres ${OLDEST_POSTGRES} or later, so first add the source apt.postgresql.org`);
  }
  return [`postgresql-${newest}`];
}

function writeLaunchers({ name, folder }: Wanted): void {
  const root = join(folder, "root");
  const variables = Object.entries(variablesFor(root)).map(([key, value]) => `export ${key}=${quote(value)}\n`);
  mkdirSync(join(folder, "bin"));
  for (const executable of name === "postgres" ? postgresExecutables(root) : [join(root, EXECUTABLES[name])]) {
    if (!existsSync(executable)) throw new Error(`its package holds no ${basename(executable)}`);
    const launcher = join(folder, "bin", basename(executable));
    if (variables.length === 0) symlinkSync(executable, launcher);
    else writeFileSync(launcher, `#!/bin/sh\n${variables.join("")}exec ${quote(executable)} "$@"\n`, { mode: 0o755 });
  }
}

function postgresExecutables(root: string): string[] {
  const versions = join(root, "usr/lib/postgresql");
  return entriesOf(versions).flatMap((major) =>
    entriesOf(join(versions, major, "bin")).map((file) => join(versions, major, "bin", file)),
  );
}

/** What lets a program find the libraries and fonts that were unpacked beside it. */
function variablesFor(root: string): Record<string, string> {
  const variables: Record<string, string> = {};
  const libraries = ["lib", "usr/lib"]
    .flatMap((parent) => entriesOf(join(root, parent)).map((entry) => join(root, parent, entry)))
    .filter((path) => basename(path).includes("-linux-"))
    .flatMap((path) => [path, join(path, "pulseaudio")])
    .filter((path) => existsSync(path));
  if (libraries.length > 0) variables.LD_LIBRARY_PATH = libraries.join(":");
  if (existsSync(join(root, "etc/fonts/fonts.conf"))) variables.FONTCONFIG_PATH = join(root, "etc/fonts");
  if (existsSync(join(root, "usr/share/fonts"))) variables.XDG_DATA_HOME = join(root, "usr/share");
  return variables;
}

function quote(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}
