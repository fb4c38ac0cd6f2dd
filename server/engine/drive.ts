import { BelayError, codeOf, messageOf } from "@/server/base/errors";
import { Lease, LeaseLost } from "@/server/journal/lease";
import { log } from "@/server/machine/log";
import type { Model } from "@/server/models/model";
import { openModel } from "@/server/models/open";
import { decide, type Step } from "@/server/run/decide";
import { remainingMs } from "@/server/run/stops";
import type { ModelFacts } from "@/server/run/values";
import { perform, type Engine, type Shift } from "./perform";
import { Workbench } from "./workbench";

const FIRST_PAUSE_MS = 5000;
const MAX_PAUSE_MS = 30 * 60_000;
const MAX_TIMER_MS = 2 ** 31 - 1;

/** Works on a due run until it finishes or has to wait. Does nothing when it is not due, or another worker has it. */
export async function driveRun(engine: Engine, runId: string, shutdown: AbortSignal): Promise<void> {
  const { journal, settings, sandbox } = engine;
  const lease = await Lease.take(journal, runId, "due");
  if (!lease) return;
  const bench = new Workbench(lease, { settings, blobs: journal.blobs, sandbox });
  let dueInMs: number | null = 0;
  try {
    lease.record({ type: "run.leased", epoch: lease.epoch });
    const open = (facts?: ModelFacts | null): Promise<Model> | undefined =>
      facts ? openModel(facts, { settings, blobs: journal.blobs }) : undefined;
    const [model, judge] = await Promise.all([open(lease.run.model), open(lease.run.judge)]);
    await work({ ...engine, lease, bench, model, judge }, AbortSignal.any([shutdown, lease.lost]));
    dueInMs = await rest(lease, bench);
  } catch (error) {
    lease.rollBack();
    await bench.discard();
    if (!shutdown.aborted && !(error instanceof LeaseLost)) dueInMs = await interrupt(lease, error);
  } finally {
    await lease.release(dueInMs);
  }
}

/** Decide, perform, append. A step commits what is recorded before it acts, so events travel in batches. */
async function work(shift: Shift, stop: AbortSignal): Promise<void> {
  const { lease } = shift;
  await lease.takeSignals();
  for (let steps = decide(lease.run); steps.length > 0; steps = decide(lease.run)) {
    for (const step of steps) await performInTime(shift, step, stop);
  }
}

async function performInTime(shift: Shift, step: Step, stop: AbortSignal): Promise<void> {
  const { lease } = shift;
  if (stop.aborted) await lease.commit();
  stop.throwIfAborted();

  const cut = new AbortController();
  const onStop = (): void => cut.abort(stop.reason);
  stop.addEventListener("abort", onStop);
  const deadline = setTimeout(() => cut.abort(), Math.min(Math.max(0, remainingMs(lease.run)), MAX_TIMER_MS));
  try {
    await perform(shift, step, cut.signal);
  } catch (error) {
    stop.throwIfAborted();
    if (!cut.signal.aborted || step.kind === "finish") throw error;
    lease.record({ type: "budget.exhausted", budget: "minutes" });
  } finally {
    clearTimeout(deadline);
    stop.removeEventListener("abort", onStop);
  }
}

/** Ends the lease's work in good order, and says when the run is next due. */
async function rest(lease: Lease, bench: Workbench): Promise<number | null> {
  const { finished, retryAt } = lease.run;
  if (!finished)
    lease.record({ type: "run.waiting", for: retryAt ? "retry" : "approval", until: retryAt ?? undefined });
  await lease.commit();
  await (finished ? bench.discard() : bench.park());
  return retryAt && !finished ? Math.max(0, Date.parse(retryAt) - Date.now()) : null;
}

/** A fault of Belay or its machine is no verdict on the agent, so the run stays open and is tried again later. */
async function interrupt(lease: Lease, error: unknown): Promise<number | null> {
  const { runId, interruptions, finished } = lease.run;
  // A failure of the system or the database has a code and explains itself. Anything else is a bug, and needs its stack.
  if (!(error instanceof BelayError) && codeOf(error) === undefined)
    log.warn({ err: error, runId }, "A run was interrupted.");
  if (finished) return null;
  // The lease's own event may have been rolled back, and without it the wait before would count as work.
  lease.record({ type: "run.leased", epoch: lease.epoch });
  lease.record({ type: "run.interrupted", message: messageOf(error) });
  await lease.commit();
  return Math.min(FIRST_PAUSE_MS * 2 ** interruptions, MAX_PAUSE_MS);
}
