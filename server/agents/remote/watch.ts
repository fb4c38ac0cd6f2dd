import type { Journal } from "@/server/journal/journal";
import { followEvents, readOnFrom } from "@/server/journal/read";
import type { JournalEvent } from "@/server/run/events";
import { fold } from "@/server/run/fold";
import type { RunState } from "@/server/run/state";

const MAX_REMEMBERED_RUNS = 64;

/** Where the last request left each run, so that a call does not read the whole journal again. */
const remembered = new Map<string, RunState>();

export async function currentRun(journal: Journal, runId: string): Promise<RunState> {
  const run = await readOnFrom(journal, runId, remembered.get(runId));
  remembered.delete(runId);
  remembered.set(runId, run);
  if (remembered.size > MAX_REMEMBERED_RUNS) remembered.delete(remembered.keys().next().value ?? "");
  return run;
}

/** Follows a run until `look` finds something. It looks at `from` too. At a finish or on `signal`, nothing is found. */
export async function watch<Found>(
  journal: Journal,
  from: RunState,
  signal: AbortSignal,
  look: (run: RunState, event?: JournalEvent) => Found | undefined,
): Promise<{ run: RunState; found: Found | undefined }> {
  let run = from;
  let found = look(run);
  if (found !== undefined) return { run, found };
  for await (const event of followEvents(journal, run.runId, run.head.seq, signal)) {
    run = fold(run, event);
    found = look(run, event);
    if (found !== undefined) break;
  }
  return { run, found };
}
