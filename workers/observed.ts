import type { Engine } from "@/server/engine/perform";
import type { Journal } from "@/server/journal/journal";
import { log } from "@/server/machine/log";
import { countEvents } from "@/server/telemetry/instruments";
import { logEvents } from "@/server/telemetry/run-log";

/** The same engine, with each commit counted and logged. */
export function observed(engine: Engine, workerId: string): Engine {
  const onCommitted: Journal["onCommitted"] = (run, events) => {
    try {
      logEvents(run, events, workerId);
      countEvents(run, events);
    } catch (error) {
      log.error({ err: error, runId: run.runId }, "Could not count a commit.");
    }
  };
  return { ...engine, journal: { ...engine.journal, onCommitted } };
}
