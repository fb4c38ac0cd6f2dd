import { messageOf } from "@/server/base/errors";
import { isOutage } from "@/server/base/outage";
import type { Journal } from "@/server/journal/journal";
import { idleFor } from "@/server/machine/idle";
import { log } from "@/server/machine/log";
import { takeInReceipts } from "@/server/search/intake";

const IDLE_MS = 5000;
/** Between the batches of a back-fill, so that runs keep at least half of the worker. */
const BUSY_MS = 100;

/** Keeps the search's queue short until `stop`, so that a search seldom has anything to file. It never rejects. */
export async function keepFilingReceipts(journal: Journal, stop: AbortSignal): Promise<void> {
  for (let isDone = true; await idleFor(isDone ? IDLE_MS : BUSY_MS, stop);) {
    isDone = await takeInReceipts(journal).catch((error: unknown) => {
      if (!stop.aborted && !isOutage(error)) log.warn(`Could not file receipts for the search: ${messageOf(error)}`);
      return true;
    });
  }
}
