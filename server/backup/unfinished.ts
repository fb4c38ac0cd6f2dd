import type { ClientBase } from "pg";
import { newId } from "@/server/base/ids";
import type { RunEvent } from "@/server/run/events";
import type { Actor } from "@/server/run/records";
import type { RunSummary } from "@/server/run/summary";

export interface UnfinishedRun {
  runId: string;
  name: string;
  paused: boolean;
}

/**
 * Frees every lease, and pauses the runs that could go on. What a run did after the backup is in no journal here, so
 * it would send those effects again, and only a person can know whether there were any.
 */
export async function settleRuns(client: ClientBase, by: Actor | undefined, asOf: string): Promise<UnfinishedRun[]> {
  await client.query(
    `UPDATE runs SET lease_holder = NULL, lease_expires_at = NULL, lease_epoch = lease_epoch + 1,
                     status = CASE WHEN status = 'running' THEN 'queued' ELSE status END
     WHERE lease_holder IS NOT NULL`,
  );
  // A raised budget that is still on its way reopens a finished run.
  const { rows } = await client.query<{ id: string; summary: string; isAtRest: boolean }>(
    `SELECT id, summary, status = 'paused' AND due_at IS NULL AND inbox_json(summary) -> 'hold' IS NULL AS "isAtRest"
     FROM runs
     WHERE status <> 'finished' OR id IN (SELECT run_id FROM signals WHERE body LIKE '%"type":"budget.raised"%')
     ORDER BY number`,
  );
  const reason = `Restored from a backup of ${asOf}. Check what it sent after that time before you resume it.`;
  for (const { id, isAtRest } of rows) {
    if (by && !isAtRest) await signal(client, id, { type: "run.paused", by, reason });
  }
  return rows.map(({ id, summary, isAtRest }) => ({
    runId: id,
    name: (JSON.parse(summary) as RunSummary).name,
    paused: isAtRest || by !== undefined,
  }));
}

/** A worker takes a run's signals before it does anything else. */
async function signal(client: ClientBase, runId: string, event: RunEvent): Promise<void> {
  await client.query(
    `WITH sent AS (
       INSERT INTO signals (id, run_id, body, created_at)
       SELECT $1, $2, $3, greatest(now(), max(created_at) + interval '1 millisecond') FROM signals WHERE run_id = $2)
     UPDATE runs SET due_at = date_trunc('milliseconds', now()), status = 'paused' WHERE id = $2`,
    [newId("pause"), runId, JSON.stringify(event)],
  );
}
