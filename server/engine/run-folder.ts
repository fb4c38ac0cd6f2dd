import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, rename, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { inheritAgentState } from "@/server/agents/acp/state-folder";
import { codeOf, messageOf } from "@/server/base/errors";
import { log } from "@/server/machine/log";
import { removeFolder } from "@/server/workspace/folders";

// A run's folder holds `EPOCH/` for each lease that built afresh, `parked-TREE` that names the one to go on in, and
// `claimed-EPOCH` once a lease has. Workers may share a BELAY_HOME, so a lease touches nothing of a later one.

/** Each lease builds in a folder of its own, where a frozen worker that wakes up cannot write. */
export async function freshFolder(runFolder: string, epoch: number): Promise<string> {
  await mkdir(runFolder, { recursive: true, mode: 0o700 });
  // The markers go first, so that no later lease can claim a folder once it is listed for removal.
  await removeEarlier(runFolder, epoch, (name) => name.startsWith("parked-"));
  const folder = join(runFolder, String(epoch));
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const names = await readdir(runFolder);
  const isLatest = !names.some((name) => epochOf(name) > epoch);
  const earlier = isLatest ? names.filter((name) => /^\d+$/.test(name) && epochOf(name) < epoch) : [];
  for (const name of earlier) await inheritAgentState(join(runFolder, name), folder);
  await removeEarlier(runFolder, epoch, (name) => name !== String(epoch));
  return folder;
}

/** The marker is named after the files, so that it is not found once another machine has moved the run on. */
export async function parkFolder(folder: string, tree: string): Promise<void> {
  await unlessMissing(writeFile(join(dirname(folder), `parked-${tree}`), folder));
}

/** The folder that was parked with these files. Only one lease gets it. */
export async function claimParked(runFolder: string, epoch: number, tree: string): Promise<string | undefined> {
  if ((await unlessMissing(readdir(runFolder)))?.some((name) => epochOf(name) > epoch)) return undefined;
  const claim = join(runFolder, `claimed-${epoch}`);
  const folder = await unlessMissing(
    rename(join(runFolder, `parked-${tree}`), claim).then(() => readFile(claim, "utf8")),
  );
  return folder && dirname(folder) === runFolder && existsSync(folder) ? folder : undefined;
}

/** What a frozen worker's commands still write to cannot always be removed, and must not hold the run up. */
export function removeOrLeave(folder: string): Promise<void> {
  return removeFolder(folder).catch((error: unknown) => log.warn(`Could not remove ${folder}: ${messageOf(error)}`));
}

async function removeEarlier(runFolder: string, epoch: number, matches: (name: string) => boolean): Promise<void> {
  const names = (await unlessMissing(readdir(runFolder))) ?? [];
  if (names.some((name) => epochOf(name) > epoch)) return;
  for (const name of names.filter(matches)) await removeOrLeave(join(runFolder, name));
}

function epochOf(name: string): number {
  return Number(/^(?:claimed-)?(\d+)$/.exec(name)?.[1] ?? 0);
}

function unlessMissing<Value>(work: Promise<Value>): Promise<Value | undefined> {
  return work.catch((error: unknown) => {
    if (codeOf(error) !== "ENOENT") throw error;
    return undefined;
  });
}
