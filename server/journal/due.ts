import type { Journal } from "./journal";
import { CHANNELS } from "./presence";
import { LEASE_IS_FREE, NEEDS_NO_SLOT, SLOTS_TAKEN } from "./slots";

export interface DueRun {
  id: string;
  epoch: number;
}

const RUNS_PER_SWEEP = 500;

const IS_DUE = `due_at <= now() AND ($1::text IS NULL OR runs.id = $1) AND ${LEASE_IS_FREE}`;

// Each project costs a few index probes, however many of its runs are queued, waiting or finished.
// `load` is how many runs the project would have going once this one started.
const DUE_RUNS = `
  WITH served AS MATERIALIZED (
    SELECT id, concurrency, ${SLOTS_TAKEN} AS taken,
      (SELECT max(leased_at) FROM runs WHERE project_id = projects.id) AS served_at
    FROM projects WHERE (SELECT min(due_at) FROM runs WHERE project_id = projects.id) <= now()
  ), startable AS (
    SELECT next.*, served_at, taken + row_number() OVER (PARTITION BY served.id ORDER BY due_at, next.id) AS load
    FROM served, LATERAL (
      SELECT id, lease_epoch, due_at FROM runs WHERE project_id = served.id AND ${IS_DUE}
      ORDER BY due_at LIMIT greatest(0, least($2::int, concurrency - taken))
    ) AS next
    UNION ALL
    SELECT urgent.*, NULL, 0
    FROM signals AS news, LATERAL (
      SELECT id, lease_epoch, due_at FROM runs WHERE id = news.run_id AND ${NEEDS_NO_SLOT} AND ${IS_DUE} LIMIT 1
    ) AS urgent
  )
  SELECT id, lease_epoch AS epoch FROM startable
  GROUP BY id, lease_epoch, due_at ORDER BY min(load), max(served_at) NULLS FIRST, due_at LIMIT $2`;

/**
 * Runs that need a worker, have none and may start, in the order of their turn: cancels and news for finished runs, then
 * the project with the fewest runs going, then the one that was served longest ago. Within a project, longest due first.
 */
export async function dueRuns({ database }: Journal, runId?: string, most: number = RUNS_PER_SWEEP): Promise<DueRun[]> {
  return (await database.pool.query<DueRun>(DUE_RUNS, [runId ?? null, most])).rows;
}

/** Ends a run's back-off. A run that waits for a person, or has finished, is left as it is. */
export async function makeDue({ database }: Journal, runId: string): Promise<void> {
  await database.pool.query(
    `WITH due AS (UPDATE runs SET due_at = date_trunc('milliseconds', now()) WHERE id = $1 AND due_at > now() AND status <> 'waiting' RETURNING id)
     SELECT pg_notify('${CHANNELS.due}', id) FROM due`,
    [runId],
  );
}
