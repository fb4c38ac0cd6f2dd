import { codeOf } from "@/server/base/errors";
import type { Journal } from "@/server/journal/journal";
import { CHANNELS } from "@/server/journal/presence";
import { LEASE_IS_FREE } from "@/server/journal/slots";
import { Overtaken } from "./rows";

export interface DeliveryLease {
  id: string;
  epoch: number;
}

/** How a worker leaves a delivery. */
export interface Rest {
  /** Null: until there is news. */
  dueInMs: number | null;
  /** It is still at its merge, so the others for that target go on waiting. */
  keepsTurn?: boolean;
  /** The try failed, and no news may bring the next one forward. */
  hasFailed?: boolean;
}

const UNIQUE_VIOLATION = "23505";

const OF_FAMILY = `
  id IN (SELECT delivery_id FROM delivery_runs JOIN runs ON runs.id = run_id WHERE runs.id = $6 OR root_id = $6)`;

// The row stays due while it is leased, so the delivery of a worker that died is taken at once.
const CLAIM = `
  UPDATE deliveries
  SET lease_epoch = lease_epoch + 1, lease_holder = $1::text::bigint, woken = false,
      lease_expires_at = now() + make_interval(secs => $2::float8)
  WHERE id IN (
    SELECT id FROM deliveries
    WHERE due_at <= now() AND id <> ALL($5::text[]) AND (lease_holder IS NULL OR NOT $3::boolean) AND ${LEASE_IS_FREE}
      AND ($6::text IS NULL OR ${OF_FAMILY})
    ORDER BY due_at, number LIMIT $4 FOR NO KEY UPDATE SKIP LOCKED)
  RETURNING id, lease_epoch AS epoch`;

const RENEW = `
  UPDATE deliveries SET lease_expires_at = now() + make_interval(secs => $3::float8)
  WHERE id = $1 AND lease_epoch = $2 AND lease_holder IS NOT NULL AND version = coalesce($4, version)`;

const LATER = "date_trunc('milliseconds', now() + $3::float8 * interval '1 millisecond')";
const RELEASE = `
  UPDATE deliveries
  SET lease_holder = NULL, lease_expires_at = NULL, turn = CASE WHEN $4 THEN turn END,
      failures = CASE WHEN $5 THEN failures + 1 ELSE 0 END, not_before = CASE WHEN $5 THEN ${LATER} END,
      due_at = CASE WHEN woken AND NOT $5 THEN date_trunc('milliseconds', now()) ELSE ${LATER} END
  FROM (SELECT turn AS had FROM deliveries WHERE id = $1) AS before
  WHERE id = $1 AND lease_epoch = $2
  RETURNING had IS NOT NULL AND turn IS NULL AS "gaveTurn", connection_id AS "connectionId", target`;

const WAKE_NEXT = `
  SELECT wake_deliveries(array_agg(id)) FROM deliveries
  WHERE connection_id = $1 AND target = $2 AND due_at IS NOT NULL AND waits_for = 'turn'`;

const WAKE_HELD =
  "SELECT wake_deliveries(array_agg(id)) FROM deliveries WHERE due_at IS NOT NULL AND waits_for = 'hold'";

/** With `runId`, only the deliveries of that run and its descendants. */
export async function claimDeliveries(
  { database, presence, leaseMs }: Journal,
  { most, inHand, runId }: { most: number; inHand: string[]; runId: string | undefined },
): Promise<DeliveryLease[]> {
  if (!presence.isLocked) return [];
  const values = [presence.holder, leaseMs / 1000, presence.isInTruce, most, inHand, runId];
  return (await database.pool.query<DeliveryLease>({ name: "claim-due-deliveries", text: CLAIM, values })).rows;
}

/** Throws `Overtaken` if another worker has the delivery now, or it has moved on from `version`. */
export async function renew(
  { database, leaseMs }: Journal,
  { id, epoch }: DeliveryLease,
  version?: number,
): Promise<void> {
  const { rowCount } = await database.pool.query(RENEW, [id, epoch, leaseMs / 1000, version]);
  if (rowCount === 0) throw new Overtaken(`${id} has moved on.`);
}

export async function release(
  { database: { pool } }: Journal,
  { id, epoch }: DeliveryLease,
  rest: Rest,
): Promise<void> {
  const values = [id, epoch, rest.dueInMs, rest.keepsTurn ?? false, rest.hasFailed ?? false];
  const [left] = (await pool.query<{ gaveTurn: boolean; connectionId: string; target: string }>(RELEASE, values)).rows;
  if (left?.gaveTurn) await pool.query(WAKE_NEXT, [left.connectionId, left.target]);
  if (rest.dueInMs === 0) await pool.query(`NOTIFY ${CHANNELS.deliveries}`);
}

/** False while another delivery merges into the same target. */
export async function takeTurn({ database }: Journal, { id, epoch }: DeliveryLease): Promise<boolean> {
  const take = `
    UPDATE deliveries AS own SET turn = connection_id || ' ' || target
    WHERE id = $1 AND lease_epoch = $2
      AND NOT EXISTS (SELECT FROM deliveries WHERE turn = own.connection_id || ' ' || own.target AND id <> $1)`;
  try {
    return (await database.pool.query(take, [id, epoch])).rowCount === 1;
  } catch (error) {
    if (codeOf(error) === UNIQUE_VIOLATION) return false;
    throw error;
  }
}

export async function wakeHeld({ database }: Journal): Promise<void> {
  await database.pool.query(WAKE_HELD);
}

/** The runs that the deliveries of this run, or of its descendants, need a worker for. */
export async function runsDueFor({ database }: Journal, runId: string): Promise<string[]> {
  const { rows } = await database.pool.query<{ id: string }>(
    `WITH linked AS (
       SELECT other.run_id FROM runs JOIN delivery_runs AS own ON own.run_id = runs.id
       JOIN delivery_runs AS other USING (delivery_id) WHERE runs.id = $1 OR root_id = $1)
     SELECT id FROM runs JOIN linked ON run_id IN (id, root_id) WHERE due_at IS NOT NULL`,
    [runId],
  );
  return rows.map(({ id }) => id);
}

/** What workflows' stages ask for, as JSON. Taking one up twice does no harm, so the claim is short. */
export async function claimRequests({ database }: Journal, most: number, runId: string | undefined): Promise<string[]> {
  const text = `
    UPDATE workflow_actions SET due_at = date_trunc('milliseconds', now() + interval '5 seconds')
    WHERE id IN (
      SELECT id FROM workflow_actions WHERE due_at <= now() AND status = 'pending' AND run_id = coalesce($2, run_id)
      ORDER BY due_at LIMIT $1 FOR UPDATE SKIP LOCKED)
    RETURNING request`;
  const { rows } = await database.pool.query<{ request: string }>({
    name: "claim-stage-requests",
    text,
    values: [most, runId],
  });
  return rows.map(({ request }) => request);
}
