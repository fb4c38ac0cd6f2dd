import type { Pool } from "pg";
import { oneLine } from "@/server/base/visible";
import type { WebhookEndpoint } from "@/server/database/generated/client";
import { waitAfter } from "./back-off";
import type { Outcome } from "./channels/letter";
import { CLAIM_MS } from "./limits";

const MAX_DETAIL_CHARACTERS = 500;
const GONE = "It answered 410 Gone.";

/** The right to make one attempt at a delivery. */
export interface Claim {
  id: string;
  attempt: number;
  failures: number;
  message: string;
  endpoint: Pick<WebhookEndpoint, "id" | "organisationId" | "sealed"> & { oldSecretSigns: boolean };
  /** By this process's clock, from before Postgres began to count. */
  takenAt: number;
}

// A claim only moves `due_at` on, so the delivery of a worker that died comes due again by itself.
const claiming = (chosen: string): string => `
  WITH claimed AS (
    UPDATE webhook_deliveries AS delivery
    SET status = 'sending', attempts = attempts + 1, due_at = now() + interval '${CLAIM_MS} milliseconds'
    FROM (${chosen}) AS chosen WHERE delivery.id = chosen.id
    RETURNING delivery.id, endpoint_id, attempts, failures, message
  ), logged AS (
    INSERT INTO webhook_attempts (delivery_id, number) SELECT id, attempts FROM claimed
  )
  SELECT claimed.id, attempts AS attempt, failures, message, json_build_object(
    'id', endpoint.id, 'organisationId', endpoint.organisation_id, 'sealed', sealed,
    'oldSecretSigns', coalesce(old_secret_until > now(), false)) AS endpoint
  FROM claimed JOIN webhook_endpoints AS endpoint ON endpoint.id = endpoint_id`;

// One for each endpoint, so that a long queue for one never stands in front of the others.
const CLAIM_DUE = claiming(`
  SELECT due.id FROM webhook_endpoints AS endpoint, LATERAL (
    SELECT id, due_at FROM webhook_deliveries
    WHERE endpoint_id = endpoint.id AND due_at <= now()
      AND ($3::text IS NULL OR run_id IN (SELECT id FROM runs WHERE id = $3 OR root_id = $3))
    ORDER BY due_at, number LIMIT 1 FOR UPDATE SKIP LOCKED
  ) AS due
  WHERE disabled_because IS NULL AND endpoint.id <> ALL($1::text[])
  ORDER BY due.due_at LIMIT $2`);

const CLAIM_UNTRIED = claiming("SELECT id FROM webhook_deliveries WHERE id = $1 AND attempts = 0 FOR UPDATE");

// The attempt's number is the fence: a worker whose claim ran out still logs what it saw, and changes nothing else.
// Selecting from `moved` locks the delivery first, as removing an endpoint does.
const RECORD = `
  WITH moved AS (
    UPDATE webhook_deliveries SET status = $7, failures = $8, due_at = now() + $9::float8 * interval '1 millisecond'
    WHERE id = $1 AND attempts = $2 AND status = 'sending'
    RETURNING endpoint_id
  ), disabled AS (
    UPDATE webhook_endpoints SET disabled_because = $10 FROM moved
    WHERE id = endpoint_id AND $10::text IS NOT NULL AND sealed = $11
  ), logged AS (
    UPDATE webhook_attempts SET duration_ms = $3, ok = $4, code = $5, detail = $6 WHERE delivery_id = $1 AND number = $2
  )
  SELECT FROM moved`;

export interface Wanted {
  most: number;
  /** Endpoints that have enough under way. */
  busy: string[];
  /** Only the messages of this run and its descendants. */
  runId: string | undefined;
}

export function claimDue(pool: Pool, { busy, most, runId }: Wanted): Promise<Claim[]> {
  return claim(pool, "claim-deliveries", CLAIM_DUE, [busy, most, runId ?? null]);
}

export async function claimUntried(pool: Pool, id: string): Promise<Claim | undefined> {
  return (await claim(pool, "claim-delivery", CLAIM_UNTRIED, [id]))[0];
}

async function claim(pool: Pool, name: string, text: string, values: unknown[]): Promise<Claim[]> {
  const takenAt = performance.now();
  const { rows } = await pool.query<Omit<Claim, "takenAt">>({ name, text, values });
  return rows.map((row) => ({ ...row, takenAt }));
}

/** Ends a claim. `interrupted` is no fault of the receiver's, so the delivery is due again at once. */
export async function record(pool: Pool, taken: Claim, outcome: Outcome | "interrupted"): Promise<void> {
  const { kind, code, detail, askedMs }: Outcome =
    outcome === "interrupted" ? { kind: "retry", detail: "Its worker stopped before an answer came." } : outcome;
  const isDelivered = kind === "delivered";
  const failures = taken.failures + (isDelivered || outcome === "interrupted" ? 0 : 1);
  const waitMs = outcome === "interrupted" ? 0 : kind === "retry" ? waitAfter(failures, askedMs) : undefined;
  await pool.query(RECORD, [
    taken.id,
    taken.attempt,
    Math.round(performance.now() - taken.takenAt),
    isDelivered,
    code ?? null,
    oneLine(detail, MAX_DETAIL_CHARACTERS),
    isDelivered ? "delivered" : waitMs === undefined ? "failed" : "pending",
    failures,
    waitMs ?? null,
    kind === "gone" ? GONE : null,
    taken.endpoint.sealed,
  ]);
}
