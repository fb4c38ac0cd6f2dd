import type { ClientBase } from "pg";

export interface OldRuns {
  /** The runs that were pruned, or would be. */
  pruned: string[];
  /** Runs that are old enough, but are kept twice as long because nobody has reviewed them. */
  awaitingReview: number;
}

/** Finished, with nothing under way: no signal, no due time, and no review or delivery in progress. */
const AT_REST = `status = 'finished' AND pruned_at IS NULL AND due_at IS NULL
  AND (lease_holder IS NULL OR lease_expires_at < now())
  AND NOT EXISTS (
    SELECT FROM delivery_runs JOIN deliveries ON deliveries.id = delivery_id
    WHERE delivery_runs.run_id = runs.id AND state IN ('working', 'open', 'needs_person'))`;

/** It has its review or takes none, and no audit of it or of its stages is open. */
const NEEDS_NO_PERSON = `
  num_nonnulls(review, rollback_of, eval_id, for_delivery) > 0 AND runs.id NOT IN (
    SELECT coalesce(drawn.root_id, drawn.id) FROM dial_decisions JOIN runs AS drawn ON drawn.id = dial_decisions.run_id
    WHERE audit = 'open')`;

/** Marks the finished runs whose last event is older than `retentionMs`. Their blobs, and those of their children, are then no longer needed. */
export async function pruneOldRuns(client: ClientBase, retentionMs: number, dryRun: boolean): Promise<OldRuns> {
  // An event's time is near the end of its text. Postgres cannot read the whole as JSON, which may hold \u0000.
  const { rows } = await client.query<{ id: string; headSeq: number; isDue: boolean }>(
    `SELECT id, head_seq AS "headSeq", (${NEEDS_NO_PERSON} OR at < now() - 2 * age) AS "isDue"
     FROM runs
     JOIN events ON run_id = id AND seq = head_seq,
     LATERAL (SELECT substring(right(body, 200) FROM '.*"at":"([^"]+)"')::timestamptz AS at) AS last,
     (SELECT $1::float8 * interval '1 millisecond' AS age) AS retention
     WHERE ${AT_REST} AND root_id IS NULL AND created_at < now() - age AND at < now() - age
     ORDER BY number`,
    [retentionMs],
  );
  const due = rows.filter(({ isDue }) => isDue);
  const pruned: string[] = [];
  for (const { id, headSeq } of due) {
    if (dryRun || (await markPruned(client, id, headSeq))) pruned.push(id);
  }
  return { pruned, awaitingReview: rows.length - due.length };
}

/** False when something has happened to the run since it was chosen. */
async function markPruned(client: ClientBase, id: string, headSeq: number): Promise<boolean> {
  const { rowCount } = await client.query(
    `WITH pruned AS (UPDATE runs SET pruned_at = now() WHERE id = $1 AND head_seq = $2 AND ${AT_REST} RETURNING id),
          children AS (UPDATE runs SET pruned_at = now() FROM pruned WHERE root_id = pruned.id RETURNING runs.id),
          released AS (DELETE FROM run_blobs WHERE run_id IN (SELECT id FROM pruned UNION ALL SELECT id FROM children))
     SELECT FROM pruned`,
    [id, headSeq],
  );
  return rowCount === 1;
}
