import type { ClientBase } from "pg";
import { BelayError } from "@/server/base/errors";
import type { Database } from "@/server/database/connect";
import type { Settings } from "@/server/machine/settings";
import { bucketOf } from "@/server/s3/bucket";
import { sweepBlobs, type BlobsSwept, type Sweep } from "./sweep-blobs";
import { withSweepLock } from "./sweep-lock";
import { sweepScratch } from "./sweep-scratch";
import { sweepWorkspaces } from "./sweep-workspaces";

const LAST_SWEEP = "last_sweep";

export interface Pruning extends BlobsSwept {
  dryRun: boolean;
  /** Null when runs keep their blobs for ever. */
  retentionMs: number | null;
  /** On the machine that did the pruning. */
  folders: string[];
}

/** Cleans up the whole installation's blobs and this machine's folders, now. */
export async function prune(settings: Settings, database: Database, sweep: Sweep): Promise<Pruning> {
  const swept = await withSweepLock(database.pool, (client) => sweepBlobs(client, bucketOf(settings), sweep));
  if (!swept) {
    throw new BelayError("conflict", "A backup or another clean-up is under way. Try again when it has ended.");
  }
  const { dryRun, retentionMs } = sweep;
  return { dryRun, retentionMs, ...swept, folders: await sweepFolders(settings, database, sweep) };
}

/** As `prune`, but leaves the blobs alone if any worker has swept them within `everyMs`, or is at it. */
export async function pruneInTurn(
  settings: Settings,
  database: Database,
  sweep: Sweep,
  everyMs: number,
): Promise<void> {
  await sweepFolders(settings, database, sweep);
  await withSweepLock(database.pool, async (client) => {
    if (await claimTurn(client, everyMs)) await sweepBlobs(client, bucketOf(settings), sweep);
  });
}

async function sweepFolders({ home }: Settings, { pool }: Database, sweep: Sweep): Promise<string[]> {
  return [...(await sweepWorkspaces(home, pool, sweep)), ...(await sweepScratch(home, sweep))];
}

async function claimTurn(client: ClientBase, everyMs: number): Promise<boolean> {
  const { rowCount } = await client.query(
    `INSERT INTO settings (name, value) VALUES ($1, to_json(now()) #>> '{}')
     ON CONFLICT (name) DO UPDATE SET value = excluded.value
     WHERE settings.value::timestamptz < now() - $2::float8 * interval '1 millisecond'`,
    [LAST_SWEEP, everyMs],
  );
  return rowCount === 1;
}
