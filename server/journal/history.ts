import type { JournalEvent } from "@/server/run/events";
import { fold } from "@/server/run/fold";
import type { RunState } from "@/server/run/state";
import { emptyHead } from "./chain";
import type { Journal } from "./journal";
import { readEvents } from "./read";

/** Each event of the journal as it stands, with the state after it. */
export async function* historyOf(
  journal: Journal,
  runId: string,
): AsyncGenerator<{ event: JournalEvent; run: RunState }> {
  let run: RunState | undefined;
  for (;;) {
    const events = await readEvents(journal, runId, run?.head ?? emptyHead(runId));
    if (events.length === 0) return;
    for (const event of events) {
      run = fold(run, event);
      yield { event, run };
    }
  }
}
