import type { Level } from "pino";
import { log } from "@/server/machine/log";
import type { JournalEvent } from "@/server/run/events";
import type { RunState } from "@/server/run/state";
import { traceIdOf } from "./traces/ids";

type Line = [level: Level, message: string, facts?: object];

/** One line for each committed event that the log's level takes. No line holds what a person, a model or a tool wrote. */
export function logEvents(run: RunState, events: JournalEvent[], workerId: string): void {
  if (!log.isLevelEnabled("info")) return;
  const { runId, organisationId, projectId, parent } = run;
  for (const event of events) {
    const [level, message, facts] = lineOf(event);
    if (!log.isLevelEnabled(level)) continue;
    const where = { runId, organisationId, projectId, workerId, traceId: traceIdOf(parent?.rootId ?? runId) };
    log[level]({ ...where, event: event.type, seq: event.seq, ...facts }, message);
  }
}

function lineOf(event: JournalEvent): Line {
  switch (event.type) {
    case "run.leased":
      return ["info", "A worker took the run.", { epoch: event.epoch }];
    case "run.waiting":
      return ["info", "The run waits.", { for: event.for, until: event.until }];
    case "run.interrupted":
      return ["info", "The run was interrupted, and will be tried again.", { cause: event.message }];
    case "model.failed":
    case "proxy.failed":
      return ["info", "A request to a model failed.", { kind: event.failure.kind }];
    case "run.finished":
      return ["info", "The run finished.", { verdict: event.verdict, stopReason: event.stop?.reason }];
    default:
      return ["debug", "An event was committed."];
  }
}
