import type { Database } from "@/server/database/connect";

/** What a worker says of itself with each heartbeat. */
export interface WorkerReport {
  host: string;
  pid: number;
  version: string;
  slots: number;
  /** Its resident memory. */
  memoryBytes: number;
  /** `backlog` is the jobs that have yet to reach a worker, and null when the queue does not answer. */
  queue: { on: "postgres" | "redis"; backlog: number | null };
  /** `problem` is why the last trial of a sandbox failed. */
  sandbox: { driver: string; isolated: boolean; problem: string | null };
}

/** `silent`: it is connected, and its heartbeat is overdue. `lost`: its connection ended without its stopping. */
export const WORKER_STATES = ["up", "silent", "lost"] as const;

export interface KnownWorker extends WorkerReport {
  id: string;
  state: (typeof WORKER_STATES)[number];
  startedAt: string;
  seenAt: string;
  /** What its leases are marked with. */
  holder: string;
}

const MAX_WORKERS = 200;

/** Long enough for someone to see that it was lost. */
const IS_RECENT = "seen_at > now() - interval '1 hour'";

const BEAT = `
  WITH forgotten AS (DELETE FROM workers WHERE NOT ${IS_RECENT} AND id <> $1)
  INSERT INTO workers (id, holder, report, seen_at, expires_at) VALUES ($1, $2, $3, now(), now() + make_interval(secs => $4))
  ON CONFLICT (id) DO UPDATE SET report = excluded.report, seen_at = excluded.seen_at, expires_at = excluded.expires_at`;

// A process holds the advisory lock for as long as it is connected. See journal/presence.ts.
const WORKERS = `
  SELECT id, holder::text, report, started_at AS "startedAt", seen_at AS "seenAt",
    CASE WHEN pg_try_advisory_xact_lock_shared(holder) THEN 'lost' WHEN expires_at < now() THEN 'silent' ELSE 'up' END AS state
  FROM workers WHERE ${IS_RECENT} AND id = coalesce($1, id) ORDER BY state DESC, started_at DESC LIMIT ${MAX_WORKERS}`;

/** The report stands for `validMs`. */
export async function recordBeat(
  { pool }: Database,
  { id, holder }: Pick<KnownWorker, "id" | "holder">,
  report: WorkerReport,
  validMs: number,
): Promise<void> {
  await pool.query(BEAT, [id, holder, JSON.stringify(report), validMs / 1000]);
}

export async function forgetWorker({ pool }: Database, id: string): Promise<void> {
  await pool.query("DELETE FROM workers WHERE id = $1", [id]);
}

/** Those that are up come first, and among them the newest. With `onlyId`, that one alone. */
export async function knownWorkers({ pool }: Database, onlyId?: string): Promise<KnownWorker[]> {
  type Row = Pick<KnownWorker, "id" | "holder" | "state"> & { report: string; startedAt: Date; seenAt: Date };
  const { rows } = await pool.query<Row>(WORKERS, [onlyId]);
  return rows.map(({ report, startedAt, seenAt, ...row }) => ({
    ...row,
    ...(JSON.parse(report) as WorkerReport),
    startedAt: startedAt.toISOString(),
    seenAt: seenAt.toISOString(),
  }));
}
