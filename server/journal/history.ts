import { BelayError } from "@/server/base/errors";
import type { JournalEvent } from "@/server/run/events";
import { fold } from "@/server/run/fold";
import type { RunState } from "@/server/run/state";
import { emptyHead } from "./chain";
import type { Journal } from "./journal";
import { readEvents } from "./read";

/** Each event of the journal as it stands, with the state after it. With `known`, only those after that state. */
export async function* historyOf(
  journal: Journal,
  runId: string,
  known?: RunState,
): AsyncGenerator<{ event: JournalEvent; run: RunState }> {
  let run = known;
  for (;;) {
    const events = await readEvents(journal, runId, run?.head ?? emptyHead(runId));
    if (events.length === 0) return;
    for (const event of events) {
      run = fold(run, event);
      yield { event, run };
    }
  }
}

/** The state after the event `seq`. `known` is a state from that event or before, which spares reading up to it again. */
export async function runAsOf(
  journal: Journal,
  { id, headSeq }: { id: string; headSeq: number },
  seq: number,
  known?: RunState,
): Promise<RunState> {
  if (known?.head.seq === seq) return known;
  if (seq <= headSeq) for await (const { run } of historyOf(journal, id, known)) if (run.head.seq === seq) return run;
  throw new BelayError(
    "bad_input",
    `${id} has the events 1 to ${headSeq}, and no event ${seq}. "belay checkpoints ${id}" lists its checkpoints.`,
  );
}
