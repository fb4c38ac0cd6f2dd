import type { Journal } from "@/server/journal/journal";
import { storable } from "./firings";

/** The right to make one attempt at a firing. */
export interface Claim {
  id: string;
  claim: number;
}

export type Outcome =
  | { status: "started"; runId: string }
  | { status: "skipped" | "failed"; detail: string }
  | { status: "waiting"; detail: string; waitMs: number; isFailure?: true };

// A claim only moves `due_at` on, so the firing of a worker that died comes due again by itself.
const CLAIM = `
  UPDATE trigger_firings SET claim = claim + 1, due_at = now() + $2::float8 * interval '1 millisecond'
  WHERE id IN (
    SELECT id FROM trigger_firings AS firing
    WHERE due_at <= now() AND id = coalesce($3, id) AND id <> ALL($4::text[]) AND NOT EXISTS (
      SELECT FROM trigger_firings
      WHERE trigger_id = firing.trigger_id AND subject = firing.subject AND status = 'waiting' AND number < firing.number)
    ORDER BY due_at, number LIMIT $1 FOR UPDATE SKIP LOCKED)
  RETURNING id, claim`;

const RENEW = `
  UPDATE trigger_firings SET due_at = now() + $3::float8 * interval '1 millisecond'
  WHERE id = $1 AND claim = $2 AND status = 'waiting'`;

// A run that exists is recorded whoever holds the claim. A later tick settles the failures of earlier ones.
const RECORD = `
  WITH moved AS (
    UPDATE trigger_firings SET status = $3, detail = $4, run_id = $5, failures = failures + $6, claim = claim + 1,
      due_at = now() + $7::float8 * interval '1 millisecond',
      admitted_at = CASE WHEN $3 = 'started' THEN coalesce(admitted_at, now()) END
    WHERE id = $1 AND ((claim = $2 AND status = 'waiting') OR $3 = 'started')
    RETURNING id, trigger_id, kind
  )
  UPDATE trigger_firings AS earlier SET status = 'dismissed' FROM moved
  WHERE earlier.trigger_id = moved.trigger_id AND earlier.id <> moved.id AND earlier.status = 'failed'
    AND earlier.kind = 'schedule' AND moved.kind = 'schedule' AND $3 IN ('started', 'failed')`;

/** Of each trigger and subject, only the oldest firing that waits can be claimed. With `only`, that one or none. */
export async function claimFirings(
  { database, leaseMs }: Journal,
  most: number,
  { only, inHand = [] }: { only?: string; inHand?: Claim[] },
): Promise<Claim[]> {
  const values = [most, leaseMs, only ?? null, inHand.map(({ id }) => id)];
  return (await database.pool.query<Claim>({ name: "claim-firings", text: CLAIM, values })).rows;
}

export async function renew({ database, leaseMs }: Journal, { id, claim }: Claim): Promise<void> {
  await database.pool.query(RENEW, [id, claim, leaseMs]);
}

export async function record({ database }: Journal, { id, claim }: Claim, outcome: Outcome): Promise<void> {
  const waiting = outcome.status === "waiting" ? outcome : undefined;
  const [runId, detail] = outcome.status === "started" ? [outcome.runId, null] : [null, storable(outcome.detail)];
  const failures = waiting?.isFailure ? 1 : 0;
  await database.pool.query(RECORD, [id, claim, outcome.status, detail, runId, failures, waiting?.waitMs ?? null]);
}
