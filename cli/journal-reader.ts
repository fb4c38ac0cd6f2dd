import { outlastOutage } from "@/server/database/outlast";
import type { JournalEvent } from "@/server/run/events";
import { fold } from "@/server/run/fold";
import type { RunState } from "@/server/run/state";
import type { Api } from "./connect";

export interface Entry {
  event: JournalEvent;
  before: RunState | undefined;
  after: RunState;
}

/** Returns a function that yields the events it has not yielded yet, each with the run's state around it. */
export function journalReader(api: Api, runId: string, stop?: AbortSignal): () => AsyncGenerator<Entry> {
  let run: RunState | undefined;
  return async function* unread() {
    for (;;) {
      const afterSeq = run?.head.seq ?? 0;
      const { events } = await outlastOutage(() => api.runs.journal.query({ runId, afterSeq }), stop);
      if (events.length === 0) return;
      for (const event of events as JournalEvent[]) {
        const before = run;
        run = fold(before, event);
        yield { event, before, after: run };
      }
    }
  };
}
