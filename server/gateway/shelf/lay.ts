import { chmod, mkdir, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { harnessFile, SHELF } from "@/server/base/shelf";
import { folderOf, upFrom } from "@/server/base/text-tree";
import { outlastOutage } from "@/server/database/outlast";
import { componentOf, type Component } from "@/server/harness/components";
import { asLaid } from "@/server/harness/laid";
import { harnessFiles } from "@/server/journal/harness";
import type { Journal } from "@/server/journal/journal";
import type { RunState } from "@/server/run/state";

/** Puts one file on the shelf under `root`. */
export async function layFile(
  root: string,
  file: string,
  content: string | Uint8Array,
  mode: number = 0o644,
): Promise<void> {
  // Renamed into place, so that a background job never reads half a file.
  const draft = join(root, "draft");
  for (const folder of upFrom(folderOf(file)).slice(0, -1)) await makeFolder(join(root, SHELF, folder));
  await writeFile(draft, content);
  await chmod(draft, mode);
  await rename(draft, join(root, SHELF, file));
}

/** Puts these components of the run's harness version there. */
export async function layHarness(
  root: string,
  { database }: Journal,
  { projectId, harnessVersion }: RunState,
  components: Component[],
): Promise<void> {
  if (!harnessVersion) return;
  const wants = (path: string): boolean => components.some((component) => component === componentOf(path));
  const files = await outlastOutage(() => harnessFiles({ database, projectId }, harnessVersion.number, wants));
  for (const { path, bytes, executable } of files.map(asLaid)) {
    await layFile(root, harnessFile(path), bytes, executable ? 0o755 : 0o644);
  }
}

/** Whatever the operator's umask, the sandbox's user must be able to read it. */
export async function makeFolder(folder: string): Promise<void> {
  await mkdir(folder, { recursive: true });
  await chmod(folder, 0o755);
}
