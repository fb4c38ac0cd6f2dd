import type { Journal } from "./journal";
import { LEASE_IS_FREE } from "./lease";
import { CHANNELS } from "./presence";

export interface DueRun {
  id: string;
  epoch: number;
}

const RUNS_PER_SWEEP = 500;

/** Runs that need a worker and have none, longest due first. */
export async function dueRuns({ database }: Journal, runId?: string): Promise<DueRun[]> {
  const { rows } = await database.pool.query<DueRun>(
    `SELECT id, lease_epoch AS epoch FROM runs
     WHERE due_at <= now() AND ($1::text IS NULL OR id = $1) AND ${LEASE_IS_FREE}
     ORDER BY due_at LIMIT ${RUNS_PER_SWEEP}`,
    [runId ?? null],
  );
  return rows;
}

/** Ends a run's back-off. A run that waits for a person, or has finished, is left as it is. */
export async function makeDue({ database }: Journal, runId: string): Promise<void> {
  await database.pool.query(
    `WITH due AS (UPDATE runs SET due_at = date_trunc('milliseconds', now()) WHERE id = $1 AND due_at > now() AND status <> 'waiting' RETURNING id)
     SELECT pg_notify('${CHANNELS.due}', id) FROM due`,
    [runId],
  );
}
