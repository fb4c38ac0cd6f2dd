import { BelayError, codeOf, messageOf } from "@/server/base/errors";
import { LivePolicy } from "@/server/gateway/live-policy";
import { expireApprovals } from "@/server/journal/approvals";
import { watchForCancel } from "@/server/journal/cancel";
import { Lease, LeaseLost } from "@/server/journal/lease";
import { log } from "@/server/machine/log";
import type { Model } from "@/server/models/model";
import { openModel } from "@/server/models/open";
import { decide, waitOf, type Step } from "@/server/run/decide";
import { isUnconfirmed } from "@/server/run/effects";
import { pendingApprovals } from "@/server/run/state";
import { remainingMs } from "@/server/run/stops";
import type { ModelFacts } from "@/server/run/values";
import { lockedVault, openVault, type Vault } from "@/server/secrets/vault";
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
  const cancel = new AbortController();
  const unwatch = watchForCancel(journal, runId, () => cancel.abort());
  let bench: Workbench | undefined;
  let dueInMs: number | null = 0;
  try {
    lease.record({ type: "run.leased", epoch: lease.epoch });
    const vault = await vaultFor(engine, lease);
    lease.filterThrough(vault.redactEvent);
    bench = new Workbench(lease, { settings, journal, sandbox, vault });
    // A cancelled run needs no model, and so no key, to finish.
    await lease.takeSignals();
    const open = (facts?: ModelFacts | null): Promise<Model> | undefined =>
      facts && !lease.run.finished && !lease.run.stop
        ? openModel(facts, { settings, blobs: journal.blobs })
        : undefined;
    const [model, judge] = await Promise.all([open(lease.run.model), open(lease.run.judge)]);
    const policy = new LivePolicy(journal, lease, bench.store.bind(bench));
    const shift = { ...engine, lease, bench, vault, policy, model, judge };
    await work(shift, AbortSignal.any([shutdown, lease.lost]), cancel.signal);
    dueInMs = await rest(lease, bench);
  } catch (error) {
    lease.rollBack();
    await bench?.discard();
    if (!shutdown.aborted && !(error instanceof LeaseLost)) dueInMs = await interrupt(lease, error);
  } finally {
    unwatch();
    await lease.release(dueInMs);
  }
}

/** A cancelled run sends nothing more, so it can end although its secrets cannot be decrypted. */
async function vaultFor({ settings, journal }: Engine, lease: Lease): Promise<Vault> {
  try {
    return await openVault(settings, journal.database, lease.run);
  } catch (error) {
    if (!(error instanceof BelayError)) throw error;
    await lease.takeSignals();
    if (lease.run.stop?.reason !== "cancelled") throw error;
    return lockedVault(settings);
  }
}

/** Decide, perform, append. A step commits what is recorded before it acts, so events travel in batches. */
async function work(shift: Shift, stop: AbortSignal, cancel: AbortSignal): Promise<void> {
  const { lease, journal } = shift;
  const isOverdue = pendingApprovals(lease.run).some(({ expiresAt }) => Date.parse(expiresAt) <= Date.now());
  if (isOverdue) await expireApprovals(journal, lease.run.runId);
  await lease.takeSignals();
  for (let steps = decide(lease.run); steps.length > 0; steps = decide(lease.run)) {
    for (const step of steps) await performInTime(shift, step, stop, cancel);
    // A callback or a person may have settled an effect meanwhile, and the verdict should know.
    if (cancel.aborted || lease.run.effects.some(isUnconfirmed)) await lease.takeSignals();
  }
}

async function performInTime(shift: Shift, step: Step, stop: AbortSignal, cancel: AbortSignal): Promise<void> {
  const { lease } = shift;
  if (stop.aborted) await lease.commit();
  stop.throwIfAborted();

  const cut = new AbortController();
  const onStop = (): void => cut.abort(stop.reason);
  for (const signal of [stop, cancel]) signal.addEventListener("abort", onStop);
  const deadline = setTimeout(() => cut.abort(), Math.min(Math.max(0, remainingMs(lease.run)), MAX_TIMER_MS));
  try {
    await perform(shift, step, cut.signal);
  } catch (error) {
    stop.throwIfAborted();
    if (!cut.signal.aborted || step.kind === "finish") throw error;
    if (!cancel.aborted) lease.record({ type: "budget.exhausted", budget: "minutes" });
  } finally {
    clearTimeout(deadline);
    for (const signal of [stop, cancel]) signal.removeEventListener("abort", onStop);
  }
}

/** Ends the lease's work in good order, and says when the run is next due. */
async function rest(lease: Lease, bench: Workbench): Promise<number | null> {
  // Closing records the last hosts that background jobs asked for.
  await bench.closeSession();
  const wait = lease.run.finished ? undefined : waitOf(lease.run);
  if (wait) lease.record({ type: "run.waiting", ...wait });
  await lease.commit();
  await (lease.run.finished ? bench.discard() : bench.park());
  return wait?.until ? Math.max(0, Date.parse(wait.until) - Date.now()) : null;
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
