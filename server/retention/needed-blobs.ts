import type { ClientBase } from "pg";

const EVENTS_AT_ONCE = 2000;

/**
 * Brings `run_blobs` up to date, reading each event once in its life. Any string in an event that is a blob's digest
 * counts, so a new kind of event cannot be forgotten here, and a mistake only keeps a blob longer.
 */
export async function listNeededBlobs(client: ClientBase, stop: AbortSignal): Promise<void> {
  const { rows } = await client.query<{ id: string; listed: number; head: number }>(
    `SELECT id, blobs_listed_seq AS listed, head_seq AS head FROM runs
     WHERE pruned_at IS NULL AND blobs_listed_seq < head_seq`,
  );
  for (const { id, listed, head } of rows) {
    for (let after = listed; after < head; after += EVENTS_AT_ONCE) {
      stop.throwIfAborted();
      const upTo = Math.min(after + EVENTS_AT_ONCE, head);
      await client.query(
        `INSERT INTO run_blobs (run_id, digest)
         SELECT $1, digest FROM blobs WHERE digest IN (
           SELECT (regexp_matches(body, '"([0-9a-f]{64})"', 'g'))[1] FROM events WHERE run_id = $1 AND seq > $2 AND seq <= $3)
         ON CONFLICT DO NOTHING`,
        [id, after, upTo],
      );
      // Apart, so that the row of a working run is not locked while its events are read.
      await client.query("UPDATE runs SET blobs_listed_seq = $2 WHERE id = $1", [id, upTo]);
    }
  }
}
