import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import type { Journal } from "@/server/journal/journal";
import { requireUnpruned } from "@/server/journal/pruned";
import { ensureHomeFolder } from "@/server/machine/home";
import type { Settings } from "@/server/machine/settings";
import type { RunState } from "@/server/run/state";
import { shownPatch } from "@/server/secrets/shown-patch";
import { openVault } from "@/server/secrets/vault";
import { removeFolder } from "@/server/workspace/folders";
import { openSnapshotStore, type SnapshotStore } from "@/server/workspace/store";

/** Opens a run's snapshots from its blobs, on any machine and with no lease. */
export async function withSnapshots<Result>(
  settings: Settings,
  { blobs, database }: Journal,
  { runId, base, checkpoints }: RunState,
  use: (store: SnapshotStore) => Promise<Result>,
): Promise<Result> {
  await requireUnpruned(database.prisma, runId, "its snapshots are no longer kept");
  const folder = await mkdtemp(join(ensureHomeFolder(settings, "scratch"), "snapshots-"));
  try {
    return await use(await openSnapshotStore({ gitDir: join(folder, "git"), base, checkpoints, blobs }));
  } finally {
    await removeFolder(folder);
  }
}

/** The patch from the base to `tree`: by default the result, or the last checkpoint while the run goes on. */
export async function patchOf(
  settings: Settings,
  journal: Journal,
  run: RunState,
  tree: string = run.tree,
): Promise<Uint8Array> {
  if (run.finished) await requireUnpruned(journal.database.prisma, run.runId, "its diff is no longer kept");
  if (run.finished?.tree === tree) return journal.blobs.get(run.finished.patch);
  const { redactor } = await openVault(settings, journal.database, run);
  return (await withSnapshots(settings, journal, run, (store) => shownPatch(store, tree, redactor))).bytes;
}
