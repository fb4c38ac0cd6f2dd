import type { Pool } from "pg";
import { KEEP_FIRINGS_DAYS } from "./limits";

const BATCH = 5000;

const old = (condition: string): string => `id IN (
  SELECT id FROM trigger_firings AS firing
  WHERE created_at < now() - interval '${KEEP_FIRINGS_DAYS} days' AND status NOT IN ('waiting', 'failed') AND ${condition}
    AND NOT EXISTS (SELECT FROM runs WHERE id = firing.run_id AND status <> 'finished')
  LIMIT ${BATCH} FOR UPDATE SKIP LOCKED)`;

// A forge signs no time, so its event could be replayed for ever. That firing keeps its key.
const SWEEPS = [
  `DELETE FROM trigger_firings WHERE ${old("kind <> 'forge'")}`,
  `UPDATE trigger_firings SET event = NULL WHERE ${old("kind = 'forge' AND event IS NOT NULL")}`,
];

/** Forgets old firings. One that waits, for a worker or a person, stays however old it is. */
export async function sweepFirings(pool: Pool, stop: AbortSignal): Promise<void> {
  for (const sweep of SWEEPS) while (!stop.aborted && (await pool.query(sweep)).rowCount === BATCH);
}
