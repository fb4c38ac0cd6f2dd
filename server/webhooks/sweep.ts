import type { Pool } from "pg";
import { KEEP_DELIVERIES_DAYS } from "./limits";

const BATCH = 5000;

const SWEEP = `
  DELETE FROM webhook_deliveries WHERE id IN (
    SELECT id FROM webhook_deliveries
    WHERE created_at < now() - interval '${KEEP_DELIVERIES_DAYS} days'
      AND (due_at IS NULL OR endpoint_id NOT IN (SELECT id FROM webhook_endpoints WHERE disabled_because IS NULL))
    LIMIT ${BATCH} FOR UPDATE SKIP LOCKED)`;

/** Deletes old deliveries with their attempts. One that is still to be sent stays, however old. */
export async function sweepDeliveries(pool: Pool, stop: AbortSignal): Promise<void> {
  while (!stop.aborted && (await pool.query(SWEEP)).rowCount === BATCH);
}
