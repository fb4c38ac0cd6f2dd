import type { Pool, PoolClient } from "pg";
import { standingOf } from "@/server/run/effects";
import type { JournalEvent } from "@/server/run/events";
import { reservedUsd } from "@/server/run/fold-spend";
import type { RunState } from "@/server/run/state";
import { summarise, type RunStatus } from "@/server/run/summary";
import { unsupportedClaims } from "@/server/run/verdict";
import type { StoredEvent } from "./chain";
import { outboxInsert, outboxValue } from "./outbox";
import { CHANNELS } from "./presence";

export interface Batch {
  entries: { event: JournalEvent; stored: StoredEvent }[];
  /** The signals that these events answer. */
  signalIds: string[];
}

// For all but ordinary turns. One statement, so one round trip and one commit. Every part hangs on `fenced`, which is empty for a stale worker.
const APPEND = `
  WITH fenced AS (
    UPDATE runs
    SET head_seq = $3, status = $4, verdict = $5, review = $6, attempts = $7, usd = $8, summary = $9, unsupported_claims = $17,
        spent_usd = $22, reserved_usd = $23,
        due_at = CASE WHEN $4 <> 'finished' THEN due_at
                      WHEN EXISTS (SELECT FROM signals WHERE run_id = $1 AND signals.id <> ALL($16::text[])) THEN due_at END
    WHERE id = $1 AND lease_epoch = $2 AND lease_holder IS NOT NULL
    RETURNING id
  ), stored AS (
    INSERT INTO events (run_id, seq, type, body, hash)
    SELECT fenced.id, event.* FROM fenced, unnest($10::int[], $11::text[], $12::text[], $13::text[]) AS event
  ), asked AS (
    INSERT INTO approvals (run_id, id, request, expires_at)
    SELECT fenced.id, approval.* FROM fenced, unnest($14::text[], $15::text[], $18::timestamptz[]) AS approval
  ), moved AS (
    INSERT INTO effects (run_id, id, state, body)
    SELECT fenced.id, effect.* FROM fenced, unnest($19::text[], $20::text[], $21::text[]) AS effect
    ON CONFLICT (id) DO UPDATE SET state = excluded.state, body = excluded.body
  ), withdrawn AS (
    UPDATE approvals SET status = 'withdrawn'
    FROM fenced WHERE $4 = 'finished' AND run_id = fenced.id AND status = 'pending'
  ), consumed AS (
    DELETE FROM signals USING fenced WHERE run_id = fenced.id AND signals.id = ANY($16::text[])
  ), posted AS (${outboxInsert(24, "EXISTS (SELECT FROM fenced)")}
  )
  SELECT pg_notify('${CHANNELS.appended}', id) FROM fenced`;

/** Commits a batch with the projections of `run`, the state after it. False when the lease is no longer ours. */
export async function append(
  pool: Pool | PoolClient,
  epoch: number,
  run: RunState,
  { entries, signalIds }: Batch,
): Promise<boolean> {
  const requests = entries.flatMap(({ event }) => (event.type === "approval.requested" ? [event.request] : []));
  const touched = new Set(entries.flatMap(({ event }) => ("effectId" in event ? [event.effectId] : [])));
  const effects =
    touched.size === 0
      ? []
      : run.effects.filter(({ id, sends, withheld }) => (sends > 0 || withheld) && touched.has(id));
  const { rowCount } = await pool.query({
    name: "append",
    text: APPEND,
    values: [
      run.runId,
      epoch,
      run.head.seq,
      statusAfter(run, entries.at(-1)?.event),
      run.outcomes.at(-1)?.verdict ?? null,
      run.review?.decision ?? null,
      run.attempt,
      run.cost.usd,
      JSON.stringify(summarise(run)),
      entries.map(({ stored }) => stored.seq),
      entries.map(({ stored }) => stored.type),
      entries.map(({ stored }) => stored.body),
      entries.map(({ stored }) => stored.hash),
      requests.map(({ id }) => id),
      requests.map((request) => JSON.stringify(request)),
      signalIds,
      unsupportedClaims(run),
      requests.map(({ expiresAt }) => expiresAt),
      effects.map(({ id }) => id),
      effects.map(standingOf),
      effects.map((effect) => JSON.stringify(effect)),
      run.spentUsd,
      reservedUsd(run),
      outboxValue(
        entries.map(({ event }) => event),
        run,
      ),
    ],
  });
  return rowCount === 1;
}

function statusAfter(run: RunState, last: JournalEvent | undefined): RunStatus {
  if (run.finished) return "finished";
  if (run.paused) return "paused";
  if (last?.type === "run.waiting" && last.for === "agent") return "running";
  if (last?.type === "run.waiting") return ["approval", "outcome", "cap"].includes(last.for) ? "waiting" : "queued";
  return last?.type === "run.interrupted" ? "queued" : "running";
}
