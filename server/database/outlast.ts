import { setTimeout as sleep } from "node:timers/promises";
import { BelayError } from "@/server/base/errors";
import { isOutage } from "@/server/base/outage";

const PATIENCE_MINUTES = 5;
const FIRST_PAUSE_MS = 50;
const MAX_PAUSE_MS = 1000;

export class DatabaseGone extends BelayError {
  constructor(cause: unknown) {
    super("setup", `The database has not answered for ${PATIENCE_MINUTES} minutes. Start it again.`, { cause });
  }
}

/** Asks until the database answers. A lost answer looks like none, so `ask` must be safe to do twice. */
export async function outlastOutage<Result>(ask: () => Promise<Result>, stop?: AbortSignal): Promise<Result> {
  let deadline: number | undefined;
  for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(pauseMs * 1.5, MAX_PAUSE_MS)) {
    try {
      return await ask();
    } catch (error) {
      if (!isOutage(error) || stop?.aborted) throw error;
      deadline ??= performance.now() + PATIENCE_MINUTES * 60_000;
      if (performance.now() > deadline) throw new DatabaseGone(error);
      await sleep(pauseMs);
    }
  }
}
