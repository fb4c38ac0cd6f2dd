import type { JournalEvent } from "./events";
import type { ContextState, RunState } from "./state";

export const NO_CONTEXT: ContextState = { outputs: [] };

/** The part of the fold that follows what the built-in agent is shown. It sees every event, beside the other parts. */
export function changesByContext(run: RunState, event: JournalEvent): Partial<RunState> | undefined {
  const { context } = run;
  const noting = (change: Partial<ContextState>): Partial<RunState> => ({ context: { ...context, ...change } });
  switch (event.type) {
    case "model.replied":
      return context.briefedAs ? undefined : noting({ briefedAs: run });
    case "model.failed":
      return event.compaction && noting({ briefedAs: undefined });
    case "call.finished": {
      const { kept } = event;
      const isNew = kept && !context.outputs.some(({ blob }) => blob === kept.blob);
      return isNew ? noting({ outputs: [...context.outputs, kept] }) : undefined;
    }
    case "context.compacted":
    case "attempt.started":
    case "subagent.started":
    case "subagent.finished":
      return noting({ briefedAs: undefined });
    default:
      return undefined;
  }
}
