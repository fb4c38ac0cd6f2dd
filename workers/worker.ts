import { newId } from "@/server/base/ids";
import { driveRun } from "@/server/engine/drive";
import type { Engine } from "@/server/engine/perform";
import { openRunQueue } from "@/server/queue/run-queue";
import { startTracing } from "@/server/telemetry/traces/export";
import { keepCountingCanaries } from "./canary-keeper";
import { keepSending } from "./courier";
import { keepDelivering } from "./deliverer";
import { keepDiagnosing } from "./diagnoses";
import { keepDeciding } from "./dial-keeper";
import { Dispatcher } from "./dispatcher";
import { keepEvalsGoing } from "./evals";
import { keepFiring } from "./firing-loop";
import { startHeartbeat } from "./heartbeat";
import { keepHouse } from "./housekeeping";
import { keepImproving } from "./improvements";
import { keepMetrics } from "./metrics-keeper";
import { observed } from "./observed";
import { keepFilingReceipts } from "./receipt-filing";
import { keepReflecting } from "./reflection-keeper";

export interface RunningWorker {
  id: string;
  /** Hands its runs back, for another worker to take at once. */
  stop(): Promise<void>;
}

export async function startWorker(given: Engine, concurrency: number): Promise<RunningWorker> {
  const id = newId("wrk");
  const engine = observed(given, id);
  const { journal, settings } = given;
  const tracing = await startTracing(settings, journal, "all");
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
      const drive = tracing.around(runId, () => driveRun(engine, runId, shutdown.signal));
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
  const courier = keepSending(settings, journal);
  const dial = keepDeciding(settings, journal);
  const canaries = keepCountingCanaries(journal);
  const deliverer = keepDelivering(settings, journal);
  const evals = keepEvalsGoing(settings, journal);
  const improvements = keepImproving(settings, journal);
  const firings = keepFiring(settings, journal);
  firings.look();
  const diagnoses = keepDiagnosing(settings, journal);
  const reflections = keepReflecting(settings, journal);
  const stopHeartbeat = await startHeartbeat(engine, { id, slots: concurrency, queue });

  return {
    id,
    async stop() {
      dispatcher.stop();
      shutdown.abort();
      await Promise.allSettled([...inHand.keys(), housekeeping, metrics, filing]);
      await firings.stop();
      await dial.stop();
      await Promise.all([
        courier.stop(),
        canaries.stop(),
        deliverer.stop(),
        evals.stop(),
        improvements.stop(),
        diagnoses.stop(),
        reflections.stop(),
        tracing.stop(),
        stopHeartbeat(),
      ]);
      await queue.close();
    },
  };
}
