import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { BelayError } from "@/server/base/errors";
import { runAsOf } from "@/server/journal/history";
import type { Journal } from "@/server/journal/journal";
import { requireUnpruned } from "@/server/journal/pruned";
import { ensureHomeFolder } from "@/server/machine/home";
import type { Settings } from "@/server/machine/settings";
import type { RunState } from "@/server/run/state";
import { shownPatch } from "@/server/secrets/shown-patch";
import { openVault } from "@/server/secrets/vault";
import { removeFolder } from "@/server/workspace/folders";
import { openSnapshotStore, SnapshotStore } from "@/server/workspace/store";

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

/** The patch between the files after two events: by default from the base, and to the last event. */
export async function patchBetween(
  settings: Settings,
  journal: Journal,
  row: { id: string; headSeq: number },
  { since, at = row.headSeq }: { since?: number | undefined; at?: number | undefined },
): Promise<Uint8Array> {
  const before = since === undefined ? undefined : await runAsOf(journal, row, since);
  if (before && before.head.seq > at)
    throw new BelayError("bad_input", `"since" is event ${since}, which comes after "at", event ${at}. Swap them.`);
  const run = await runAsOf(journal, row, at, before);
  const from = { ...run.base, tree: before?.tree ?? run.base.tree };
  const { redactor } = await openVault(settings, journal.database, run);
  const { bytes } = await withSnapshots(settings, journal, run, ({ objects, blobs }) =>
    shownPatch(new SnapshotStore(objects, from, blobs, run.tree), run.tree, redactor),
  );
  return bytes;
}
