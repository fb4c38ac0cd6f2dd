import { messageOf } from "@/server/base/errors";
import { isOutage } from "@/server/base/outage";
import type { Journal } from "@/server/journal/journal";
import { idleFor } from "@/server/machine/idle";
import { log } from "@/server/machine/log";
import { takeAllIn } from "@/server/metrics/intake";

const EVERY_MS = 15_000;

/** Takes finished runs into the metrics until `stop`, so that a reader finds little left to do. It never rejects. */
export async function keepMetrics(journal: Journal, stop: AbortSignal): Promise<void> {
  while (await idleFor(EVERY_MS, stop)) {
    await takeAllIn(journal, stop).catch((error: unknown) => {
      if (!stop.aborted && !isOutage(error)) log.warn(`Could not bring the metrics up to date: ${messageOf(error)}`);
    });
  }
}
