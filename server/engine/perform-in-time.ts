import { MINUTE_MS } from "@/server/base/durations";
import type { Step } from "@/server/run/decide";
import { remainingMs } from "@/server/run/stops";
import { graceMs } from "./grace";
import { perform, type Shift } from "./perform";

const MAX_TIMER_MS = 2 ** 31 - 1;
/** They are due even when the minutes have run out, so a failure that was put down to the clock would repeat for ever. */
const NEVER_CUT = new Set<Step["kind"]>(["start_child", "collect_child", "choose_candidate", "make_move", "finish"]);

/** Performs a step, and cuts it short at a cancel, at `stop` or when the run's minutes are up. */
export async function performInTime(shift: Shift, step: Step, stop: AbortSignal): Promise<"out_of_time" | undefined> {
  const { lease, inbox } = shift;
  const cancel = inbox.cancelled;
  lease.endStep();
  stop.throwIfAborted();

  const cut = new AbortController();
  let grace: NodeJS.Timeout | undefined;
  const onStop = (): void => {
    const ms = cancel.aborted || lease.lost.aborted ? 0 : graceMs(lease.run);
    if (ms === 0) cut.abort(stop.reason);
    else grace = setTimeout(() => cut.abort(stop.reason), ms);
  };
  for (const signal of [stop, cancel]) signal.addEventListener("abort", onStop);
  let deadline: NodeJS.Timeout | undefined;
  const allow = (ms: number, minutes: number): void => {
    const atEnd = (): void =>
      inbox.raisedMinutes > minutes
        ? allow((inbox.raisedMinutes - minutes) * MINUTE_MS, inbox.raisedMinutes)
        : cut.abort();
    deadline = setTimeout(atEnd, Math.min(Math.max(0, ms), MAX_TIMER_MS));
  };
  allow(remainingMs(lease.run), lease.run.contract.budget.minutes);
  try {
    await perform(shift, step, cut.signal);
    lease.endStep();
    return undefined;
  } catch (error) {
    stop.throwIfAborted();
    if (!cut.signal.aborted || NEVER_CUT.has(step.kind)) throw error;
    if (cancel.aborted) return undefined;
    lease.record({ type: "budget.exhausted", budget: "minutes" });
    return "out_of_time";
  } finally {
    clearTimeout(deadline);
    clearTimeout(grace);
    for (const signal of [stop, cancel]) signal.removeEventListener("abort", onStop);
  }
}
