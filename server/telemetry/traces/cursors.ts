import type { Database } from "@/server/database/connect";
import type { Journal } from "@/server/journal/journal";
import { LEASE_IS_FREE } from "@/server/journal/slots";
import type { TraceState } from "./spans";

/** How far a run's journal has been exported. */
export interface Cursor {
  seq: number;
  state: TraceState | undefined;
}

const CLAIM_SECONDS = 60;

// A run that has been exported whole and has no worker is let go, so that a pass costs nothing for the runs at rest.
const BEHIND = `
  WITH rested AS (
    UPDATE trace_cursors SET followed = false FROM runs
    WHERE followed AND id = run_id AND seq >= head_seq AND runs.lease_holder IS NULL AND coalesce(due_at > now(), true)
  )
  SELECT run_id AS "runId", head_seq AS "headSeq" FROM trace_cursors JOIN runs ON id = run_id
  WHERE followed AND seq < head_seq ORDER BY number`;

const CLAIM = `
  UPDATE trace_cursors SET lease_holder = $2, lease_expires_at = now() + interval '${CLAIM_SECONDS} seconds'
  WHERE run_id = $1 AND (lease_holder = $2 OR ${LEASE_IS_FREE}) RETURNING seq, state`;

export async function followRun({ pool }: Database, runId: string): Promise<void> {
  await pool.query(
    "INSERT INTO trace_cursors (run_id, followed) VALUES ($1, true) ON CONFLICT (run_id) DO UPDATE SET followed = true WHERE NOT trace_cursors.followed",
    [runId],
  );
}

export async function unfollowRun({ pool }: Database, runId: string): Promise<void> {
  await pool.query("UPDATE trace_cursors SET followed = false WHERE run_id = $1", [runId]);
}

export async function runsBehind({ pool }: Database): Promise<{ runId: string; headSeq: number }[]> {
  return (await pool.query<{ runId: string; headSeq: number }>(BEHIND)).rows;
}

/** Undefined while another process exports the run. Its claim ends with it, as a lease does. */
export async function claimCursor({ database, presence }: Journal, runId: string): Promise<Cursor | undefined> {
  const { rows } = await database.pool.query<{ seq: number; state: string | null }>(CLAIM, [runId, presence.holder]);
  return rows.map(({ seq, state }) => ({ seq, state: state ? (JSON.parse(state) as TraceState) : undefined }))[0];
}

export async function releaseCursor(
  { database, presence }: Journal,
  runId: string,
  { seq, state }: Cursor,
): Promise<void> {
  await database.pool.query(
    "UPDATE trace_cursors SET seq = $3, state = $4, lease_holder = NULL WHERE run_id = $1 AND lease_holder = $2",
    [runId, presence.holder, seq, JSON.stringify(state)],
  );
}

export async function traceBacklog({ pool }: Database): Promise<number> {
  const { rows } = await pool.query<{ events: number }>(
    "SELECT coalesce(sum(head_seq - seq), 0)::float8 AS events FROM trace_cursors JOIN runs ON id = run_id WHERE followed",
  );
  return rows[0]?.events ?? 0;
}
