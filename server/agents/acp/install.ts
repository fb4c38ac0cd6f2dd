import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { mkdir, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { sha256 } from "@/server/base/digest";
import { BelayError, messageOf } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import type { AcpPreset } from "@/server/contract/agent";
import { ensureHomeFolder } from "@/server/machine/home";
import { withLock } from "@/server/machine/lock.mjs";
import { packageRoot } from "@/server/machine/package-root";
import { findExecutable } from "@/server/machine/program-search";
import type { Settings } from "@/server/machine/settings";
import { runTethered } from "@/server/machine/tether.mjs";
import { copyFolder, removeFolder } from "@/server/workspace/folders";
import { PLATFORM } from "./presets/preset";
import { PRESETS } from "./presets/presets";

const run = promisify(execFile);

const NPM_CI = ["ci", "--ignore-scripts", "--include=optional", "--no-audit", "--no-fund", "--engine-strict=false"];
const CAUSE_CHARACTERS = 400;

/** It pins every package, with the digest of its archive. */
function lockOf(preset: AcpPreset): string {
  return readFileSync(join(packageRoot(), "server/agents/acp/locks", `${preset}.json`), "utf8");
}

/** Its npm package, as `name@version`. */
export function packageOf(preset: AcpPreset): string {
  const { name } = PRESETS[preset];
  const version: string | undefined = JSON.parse(lockOf(preset)).packages[`node_modules/${name}`]?.version;
  return version ? `${name}@${version}` : name;
}

export function isBuiltForThisMachine(preset: AcpPreset): boolean {
  const locked = Object.keys(JSON.parse(lockOf(preset)).packages).filter(Boolean);
  return PRESETS[preset].needs.some((path) =>
    locked.some((folder) => `node_modules/${path}/`.startsWith(`${folder}/`)),
  );
}

/** Named after the lockfile, so that a newer Belay installs beside what an older worker still runs. */
function folderOf(preset: AcpPreset, { home }: Settings): string {
  return join(home, "agents", `${preset}-${process.arch}-${sha256(lockOf(preset)).slice(0, 12)}`);
}

export function findPreset(preset: AcpPreset, settings: Settings): string | undefined {
  const folder = folderOf(preset, settings);
  return existsSync(folder) ? folder : undefined;
}

/** Resolves with its folder. No package's script runs, and the folder appears only when it is whole. */
export async function installPreset(preset: AcpPreset, settings: Settings): Promise<string> {
  const folder = folderOf(preset, settings);
  const draft = `${folder}.part`;
  if (!isBuiltForThisMachine(preset)) {
    throw new BelayError(
      "setup",
      `Belay pins no build of ${preset} for ${PLATFORM}. Name its command line in "agent.acp".`,
    );
  }
  try {
    await withLock(join(ensureHomeFolder(settings, "agents"), `${preset}.lock`), async () => {
      if (existsSync(folder)) return;
      await removeFolder(draft);
      await fill(draft, preset, settings).catch(async (error: unknown) => {
        await removeFolder(draft);
        throw error;
      });
      await rename(draft, folder);
    });
    return folder;
  } catch (error) {
    const fix = `Check npm's registry settings, then try "belay agents install ${preset}".`;
    const cause = oneLine(messageOf(error), CAUSE_CHARACTERS);
    throw new BelayError("setup", `${packageOf(preset)} could not be installed (${cause}). ${fix}`, { cause: error });
  }
}

async function fill(draft: string, preset: AcpPreset, settings: Settings): Promise<void> {
  const npm = findExecutable("npm", settings);
  if (!npm) throw new Error("npm is not on PATH");
  await mkdir(draft);
  await writeFile(join(draft, "package.json"), JSON.stringify(JSON.parse(lockOf(preset)).packages[""]));
  await writeFile(join(draft, "package-lock.json"), lockOf(preset));
  const { ok, output } = await runTethered(npm, [...NPM_CI, "--prefix", draft], { cwd: draft, env: settings.env });
  if (!ok) {
    const errors = output.split("\n").filter((line) => /^npm (error|ERR!)/.test(line));
    const cause = errors
      .slice(0, 3)
      .join(" ")
      .replace(/npm (error|ERR!) ?/g, "");
    throw new Error(cause.replace(/\/\/[^/@\s]*@/g, "//") || "npm failed");
  }
  // npm passes over an optional package that it cannot get, and each program's binary is one.
  const { needs } = PRESETS[preset];
  if (!needs.some((path) => existsSync(join(draft, "node_modules", path)))) throw new Error(`npm gave no ${needs[0]}`);
  // The sandbox's user may be another.
  await run("chmod", ["-R", "a+rX,go-w", draft]);
}

/** Puts an install in a run's kit, which its sandbox can only read. Hard links take no time and no room. */
export async function sharePreset(installed: string, target: string): Promise<void> {
  if (existsSync(target)) return;
  const draft = `${target}.part`;
  await removeFolder(draft);
  await run("cp", ["-al", installed, draft]).catch(async () => {
    await removeFolder(draft);
    await copyFolder(installed, draft);
  });
  await rename(draft, target);
}
