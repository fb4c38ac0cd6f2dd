import { messageOf } from "@/server/base/errors";
import { isOutage } from "@/server/base/outage";
import { driveRun } from "@/server/engine/drive";
import type { Engine } from "@/server/engine/perform";
import { dueRuns } from "@/server/journal/due";
import { log } from "@/server/machine/log";
import { openRunQueue } from "@/server/queue/run-queue";
import { keepHouse } from "./housekeeping";

const SWEEP_EVERY_MS = 1000;

export interface RunningWorker {
  /** Hands its runs back, for another worker to take at once. */
  stop(): Promise<void>;
}

export async function startWorker(engine: Engine, concurrency: number): Promise<RunningWorker> {
  const { journal, settings } = engine;
  const shutdown = new AbortController();
  const inHand = new Set<Promise<void>>();
  const housekeeping = keepHouse(settings, journal.database, shutdown.signal);
  const queue = await openRunQueue({
    databaseUrl: journal.database.url,
    redisUrl: settings.redisUrl,
    concurrency,
    lockMs: journal.leaseMs,
    async onWake(runId) {
      if (shutdown.signal.aborted) return;
      const drive = driveRun(engine, runId, shutdown.signal);
      inHand.add(drive);
      await drive.finally(() => inHand.delete(drive));
    },
  });

  // The sweep finds what no notification announced: back-offs that ended, dead workers' runs and lost jobs.
  const enqueue = (runId?: string): void => {
    dueRuns(journal, runId)
      .then((runs) => (shutdown.signal.aborted ? undefined : queue.wake(runs)))
      .catch((error: unknown) => isOutage(error) || log.warn(`Could not look for due runs: ${messageOf(error)}`));
  };
  const unlisten = journal.presence.on("due", enqueue);
  const sweeper = setInterval(enqueue, SWEEP_EVERY_MS);
  enqueue();

  return {
    async stop() {
      clearInterval(sweeper);
      unlisten();
      shutdown.abort();
      await Promise.allSettled([...inHand, housekeeping]);
      await queue.close();
    },
  };
}
