import type { JournalEvent } from "./events";
import type { RunState } from "./state";

/** The part of the fold that follows what the built-in agent is shown. It sees every event, beside the other parts. */
export function changesByContext(run: RunState, event: JournalEvent): Partial<RunState> | undefined {
  switch (event.type) {
    case "model.replied":
      return run.context.briefedAs ? undefined : { context: { ...run.context, briefedAs: run } };
    case "model.failed":
      return event.compaction && { context: {} };
    case "context.compacted":
    case "attempt.started":
    case "subagent.started":
    case "subagent.finished":
      return { context: {} };
    default:
      return undefined;
  }
}
