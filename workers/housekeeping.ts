import { sweepFirings } from "@/server/automation/triggers/sweep";
import { HOUR_MS } from "@/server/base/durations";
import { messageOf } from "@/server/base/errors";
import type { Database } from "@/server/database/connect";
import { idleFor } from "@/server/machine/idle";
import { log } from "@/server/machine/log";
import type { Settings } from "@/server/machine/settings";
import { retentionOf } from "@/server/retention/age";
import { pruneInTurn } from "@/server/retention/prune";
import { sweepDeliveries } from "@/server/webhooks/sweep";

/** The first clean-up lets a worker take up its runs first. */
const SCHEDULE = { firstMs: 60_000, everyMs: HOUR_MS };

/** Cleans up now and then until `stop`. A bad BELAY_RETENTION is thrown at once, and the promise never rejects. */
export function keepHouse(
  settings: Settings,
  database: Database,
  stop: AbortSignal,
  { firstMs, everyMs }: typeof SCHEDULE = SCHEDULE,
): Promise<void> {
  const sweep = { retentionMs: retentionOf(settings), dryRun: false, stop };
  const warn = (error: unknown): void => {
    if (!stop.aborted) log.warn(`Could not clean up: ${messageOf(error)}`);
  };
  return (async () => {
    for (let ms = firstMs; await idleFor(ms, stop); ms = everyMs) {
      await pruneInTurn(settings, database, sweep, everyMs).catch(warn);
      await sweepDeliveries(database.pool, stop).catch(warn);
      await sweepFirings(database.pool, stop).catch(warn);
    }
  })();
}
