import type { Database } from "@/server/database/connect";
import { LEASE_IS_FREE } from "@/server/journal/slots";
import type { RunSummary } from "@/server/run/summary";

/** `due`: it needs a worker now. `deferred`: it needs one later, after a back-off, or once its children or its remote agent are done. */
export const QUEUE_STATES = ["running", "due", "deferred", "waiting", "paused"] as const;
export type QueueState = (typeof QUEUE_STATES)[number];

/** A project's unfinished runs, children included. */
export interface ProjectQueue extends Record<QueueState, number> {
  projectId: string;
  name: string;
  /** The most runs that may hold a worker at once. */
  concurrency: number | null;
  /** Since when the first of its due runs has needed a worker. */
  dueSince: string | null;
}

export interface HeldRun {
  runId: string;
  name: string;
  /** When the worker took it. */
  since: string;
}

const STATE = `
  CASE WHEN NOT ${LEASE_IS_FREE} THEN 'running' WHEN due_at <= now() THEN 'due'
       WHEN status IN ('waiting', 'paused') THEN status ELSE 'deferred' END`;

const QUEUES = `
  WITH open AS MATERIALIZED (
    SELECT project_id, due_at, ${STATE} AS state FROM runs
    WHERE status <> 'finished' AND ($1::text IS NULL OR organisation_id = $1)
  )
  SELECT id AS "projectId", name, concurrency, min(due_at) FILTER (WHERE state = 'due') AS "dueSince",
    ${QUEUE_STATES.map((state) => `count(*) FILTER (WHERE state = '${state}')::int AS ${state}`).join(", ")}
  FROM projects JOIN open ON project_id = id GROUP BY id ORDER BY name`;

// Another organisation's run gives only its holder, to be counted.
const HELD = `
  SELECT lease_holder::text AS holder, leased_at AS since,
    CASE WHEN organisation_id = $1 THEN id END AS id, CASE WHEN organisation_id = $1 THEN summary END AS summary
  FROM runs WHERE status <> 'finished' AND lease_holder IS NOT NULL AND NOT ${LEASE_IS_FREE} ORDER BY leased_at`;

/** The projects that have an unfinished run: one organisation's, or with null, all. */
export async function projectQueues({ pool }: Database, organisationId: string | null): Promise<ProjectQueue[]> {
  const { rows } = await pool.query<Omit<ProjectQueue, "dueSince"> & { dueSince: Date | null }>(QUEUES, [
    organisationId,
  ]);
  return rows.map((row) => ({ ...row, dueSince: row.dueSince?.toISOString() ?? null }));
}

/** The webhooks and notices that have yet to be delivered: one organisation's, or with null, all. */
export async function pendingDeliveries({ pool }: Database, organisationId: string | null): Promise<number> {
  const { rows } = await pool.query<{ count: number }>(
    "SELECT count(*)::int FROM webhook_deliveries WHERE due_at IS NOT NULL AND ($1::text IS NULL OR organisation_id = $1)",
    [organisationId],
  );
  return rows[0]?.count ?? 0;
}

/** Every run that a worker has in hand. `run` is null for those of other organisations. */
export async function heldRuns(
  { pool }: Database,
  organisationId: string,
): Promise<{ holder: string; run: HeldRun | null }[]> {
  type Row = { holder: string; since: Date; id: string | null; summary: string };
  const { rows } = await pool.query<Row>(HELD, [organisationId]);
  return rows.map(({ holder, since, id, summary }) => ({
    holder,
    run: id === null ? null : { runId: id, name: (JSON.parse(summary) as RunSummary).name, since: since.toISOString() },
  }));
}
