import { driveRun } from "@/server/engine/drive";
import type { Engine } from "@/server/engine/perform";
import { openRunQueue } from "@/server/queue/run-queue";
import { Courier } from "./courier";
import { Dispatcher } from "./dispatcher";
import { keepHouse } from "./housekeeping";
import { keepMetrics } from "./metrics-keeper";
import { keepFilingReceipts } from "./receipt-filing";

export interface RunningWorker {
  /** Hands its runs back, for another worker to take at once. */
  stop(): Promise<void>;
}

export async function startWorker(engine: Engine, concurrency: number): Promise<RunningWorker> {
  const { journal, settings } = engine;
  const shutdown = new AbortController();
  const housekeeping = keepHouse(settings, journal.database, shutdown.signal);
  const filing = keepFilingReceipts(journal, shutdown.signal);
  const metrics = keepMetrics(journal, shutdown.signal);
  const inHand = new Map<Promise<void>, string>();
  let fillSlot = (): void => {};
  const queue = await openRunQueue({
    databaseUrl: journal.database.url,
    redisUrl: settings.redisUrl,
    concurrency,
    lockMs: journal.leaseMs,
    async onWake(runId) {
      if (shutdown.signal.aborted) return;
      const drive = driveRun(engine, runId, shutdown.signal);
      inHand.set(drive, runId);
      await drive.finally(() => {
        inHand.delete(drive);
        // Around an outage a lease may be refused at once, and asking again at once would spin.
        if (journal.presence.isLocked && !journal.presence.isInTruce) fillSlot();
      });
    },
  });

  const dispatcher = new Dispatcher(journal, { concurrency, inHand: () => [...inHand.values()], queue });
  fillSlot = dispatcher.look;
  dispatcher.look();
  const courier = new Courier(settings, journal);

  return {
    async stop() {
      dispatcher.stop();
      shutdown.abort();
      await Promise.allSettled([...inHand.keys(), housekeeping, metrics, filing]);
      await courier.stop();
      await queue.close();
    },
  };
}
