import { execFile } from "node:child_process";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { withLock } from "../lock.mjs";
import { findExecutable, INSTALLED_MARK, programCache } from "../program-search";
import { readSettings } from "../settings";

export function hasMicromamba(): boolean {
  return findExecutable("micromamba", readSettings()) !== undefined;
}

/** The folder of a package's programs and its dependencies', installed once. Throws when it cannot be had. */
export async function fromCondaForge(name: string, ...others: string[]): Promise<string> {
  const folder = join(programCache(readSettings()), name);
  await withLock(`${folder}.lock`, async () => {
    if (existsSync(join(folder, INSTALLED_MARK))) return;
    const micromamba = findExecutable("micromamba", readSettings());
    if (!micromamba) throw new Error(`${name} comes from conda-forge, which takes micromamba. Install micromamba.`);
    rmSync(folder, { recursive: true, force: true });
    await promisify(execFile)(micromamba, ["create", "-y", "-q", "-p", folder, "-c", "conda-forge", name, ...others]);
    writeFileSync(join(folder, INSTALLED_MARK), "");
  });
  return join(folder, "bin");
}
