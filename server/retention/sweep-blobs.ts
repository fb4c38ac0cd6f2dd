import type { ClientBase } from "pg";
import type { Bucket } from "@/server/s3/bucket";
import { listNeededBlobs } from "./needed-blobs";
import { pruneOldRuns } from "./old-runs";

/** A blob is put before the event that names it is committed. For this long, that event may still come. */
export const GRACE_HOURS = 24;
const BLOBS_AT_ONCE = 200;
const OBJECTS_AT_ONCE = 8;

/** A case keeps its files while it is in its suite, and after that while an eval still has to try it. */
const PINNED_FOR_EVALS = `
  SELECT json_array_elements_text(blobs::json) FROM eval_cases
  WHERE retired_at IS NULL OR id IN (SELECT case_id FROM eval_trials JOIN evals ON evals.id = eval_id WHERE finished_at IS NULL)
  UNION ALL SELECT json_array_elements_text(blobs::json) FROM evals WHERE finished_at IS NULL`;

export interface Sweep {
  /** Null prunes no run. */
  retentionMs: number | null;
  dryRun: boolean;
  stop: AbortSignal;
}

export interface Amount {
  count: number;
  bytes: number;
}

export interface BlobsSwept {
  runs: string[];
  awaitingReview: number;
  blobs: Amount;
  /** No run needs them, and a sweep after their grace period deletes them. */
  blobsInGrace: Amount;
  /** Objects to delete that this process cannot reach, because it has no S3 settings. */
  objectsLeft: number;
}

/** `client` holds the sweep lock. Runs are pruned before needs are listed, so a fork made just before is seen. */
export async function sweepBlobs(client: ClientBase, bucket: Bucket | undefined, sweep: Sweep): Promise<BlobsSwept> {
  const { retentionMs, dryRun, stop } = sweep;
  const { rows } = await client.query<{ cutoff: Date }>(`SELECT now() - interval '${GRACE_HOURS} hours' AS cutoff`);
  const cutoff = rows[0]?.cutoff;
  const { pruned, awaitingReview } =
    retentionMs === null ? { pruned: [], awaitingReview: 0 } : await pruneOldRuns(client, retentionMs, dryRun);
  await listNeededBlobs(client, stop);
  // A baseline is used for a day, so one of two days is no longer being read either.
  const staleBaseline = "created_at < now() - interval '2 days'";
  if (!dryRun) await client.query(`DELETE FROM baselines WHERE ${staleBaseline}`);

  const { rows: unneeded } = await client.query<{ digest: string; size: number; isOld: boolean }>(
    `SELECT digest, size, put_at < $1 AS "isOld" FROM blobs
     WHERE NOT EXISTS (SELECT FROM run_blobs WHERE run_blobs.digest = blobs.digest AND run_id <> ALL($2::text[]))
       AND NOT EXISTS (SELECT FROM baselines WHERE blob = digest AND NOT ${staleBaseline})
       AND NOT EXISTS (SELECT FROM (${PINNED_FOR_EVALS}) AS pinned (blob) WHERE blob = digest)`,
    [cutoff, pruned],
  );
  const old = unneeded.filter(({ isOld }) => isOld);
  const deleted = dryRun ? old : [];
  for (let from = 0; !dryRun && from < old.length; from += BLOBS_AT_ONCE) {
    stop.throwIfAborted();
    const digests = old.slice(from, from + BLOBS_AT_ONCE).map(({ digest }) => digest);
    // `put_at` is read again under each row's lock, which is what lets a put win the race.
    const gone = await client.query<(typeof old)[number]>(
      `WITH gone AS (DELETE FROM blobs WHERE digest = ANY($2) AND put_at < $1 RETURNING digest, size, object_key),
            loosed AS (INSERT INTO loose_objects (key, delete_at)
                       SELECT object_key, date_trunc('second', now()) FROM gone WHERE object_key IS NOT NULL)
       SELECT digest, size FROM gone`,
      [cutoff, digests],
    );
    deleted.push(...gone.rows);
  }
  return {
    runs: pruned,
    awaitingReview,
    blobs: amountOf(deleted),
    blobsInGrace: amountOf(unneeded.filter(({ isOld }) => !isOld)),
    objectsLeft: await deleteLooseObjects(client, bucket, sweep),
  };
}

/** The bucket is never listed, so nothing that this installation did not write can be deleted. */
async function deleteLooseObjects(client: ClientBase, bucket: Bucket | undefined, sweep: Sweep): Promise<number> {
  const { rows } = await client.query<{ key: string }>("SELECT key FROM loose_objects WHERE delete_at <= now()");
  if (!bucket) return rows.length;
  for (let from = 0; !sweep.dryRun && from < rows.length; from += OBJECTS_AT_ONCE) {
    sweep.stop.throwIfAborted();
    const keys = rows.slice(from, from + OBJECTS_AT_ONCE).map(({ key }) => key);
    await Promise.all(keys.map((key) => bucket.delete(key)));
    await client.query("DELETE FROM loose_objects WHERE key = ANY($1)", [keys]);
  }
  return 0;
}

function amountOf(blobs: { size: number }[]): Amount {
  return { count: blobs.length, bytes: blobs.reduce((sum, { size }) => sum + size, 0) };
}
