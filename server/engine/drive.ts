import { BelayError } from "@/server/base/errors";
import { LivePolicy } from "@/server/gateway/live-policy";
import { expireApprovals } from "@/server/journal/approvals";
import { Inbox } from "@/server/journal/inbox";
import { patientJournal } from "@/server/journal/journal";
import { Lease } from "@/server/journal/lease";
import { crashPoint } from "@/server/machine/crash-points";
import { takeInAtFinish } from "@/server/memory/intake";
import type { Model } from "@/server/models/model";
import { openModel } from "@/server/models/open";
import { decide, waitOf } from "@/server/run/decide";
import { hasOutsideAgent } from "@/server/run/outside";
import { pendingApprovals, type RunState } from "@/server/run/state";
import type { ModelFacts } from "@/server/run/values";
import { lockedVault, openVault, type Vault } from "@/server/secrets/vault";
import { breakOff, FIRST_PAUSE_MS } from "./break-off";
import { cancelChildren } from "./children";
import { linger } from "./linger";
import type { Engine, Shift } from "./perform";
import { performInTime } from "./perform-in-time";
import { Workbench } from "./workbench";

/** Works on a due run until it finishes or has to wait. Does nothing when it is not due, or another worker has it. */
export async function driveRun(engine: Engine, runId: string, shutdown: AbortSignal): Promise<void> {
  const { settings, sandbox } = engine;
  const journal = patientJournal(engine.journal);
  const lease = await Lease.take(journal, runId, "due");
  if (!lease) return;
  crashPoint("lease.after_take");
  const inbox = new Inbox(journal, lease);
  let bench: Workbench | undefined;
  let dueInMs: number | null = FIRST_PAUSE_MS;
  let spoilt: Workbench | undefined;
  try {
    lease.record({ type: "run.leased", epoch: lease.epoch });
    const vault = await vaultFor({ ...engine, journal }, lease);
    lease.filterThrough(vault.redactEvent);
    bench = new Workbench(lease, { settings, journal, sandbox, vault });
    await inbox.take();
    const models = await openModels({ ...engine, journal }, lease.run);
    const shift = {
      ...engine,
      journal,
      lease,
      inbox,
      bench,
      vault,
      policy: new LivePolicy(journal, lease, bench.store.bind(bench)),
      ...models,
    };
    const stop = AbortSignal.any([shutdown, lease.lost]);
    do await work(shift, stop);
    while (await linger(shift, stop));
    await cancelChildren(journal, lease.run);
    dueInMs = await rest(lease, bench);
    if (lease.run.finished) await takeInAtFinish(journal, lease.run);
  } catch (error) {
    spoilt = bench;
    // An agent's last words cannot be stored if that is what failed.
    await bench?.closeSession().catch(() => {});
    dueInMs = await breakOff(lease, error, shutdown, settings.home);
  } finally {
    inbox.close();
    // The next worker need not wait for this one to clear up.
    await lease.release(dueInMs).finally(() => spoilt?.discard());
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

async function openModels(
  { settings, journal }: Engine,
  run: RunState,
): Promise<Pick<Shift, "model" | "fallback" | "judge">> {
  const open = (facts?: ModelFacts | null): Promise<Model> | undefined =>
    facts && needsModels(run) ? openModel(facts, { settings, blobs: journal.blobs }) : undefined;
  const [model, fallback, judge] = await Promise.all([builtInModelOf(run), run.fallback, run.judge].map(open));
  return { model, fallback, judge };
}

/** A run needs no model, and so no key, to be cancelled, to stay paused or to wait for its candidates. */
function needsModels({ finished, stop, paused, contest }: RunState): boolean {
  return !finished && !stop && !paused && !contest;
}

function lacksModels({ lease: { run }, model, judge }: Shift): boolean {
  return needsModels(run) && Boolean((builtInModelOf(run) && !model) || (run.judge && !judge));
}

/** An outside agent asks its model itself, through the proxy. */
function builtInModelOf(run: RunState): ModelFacts | null {
  return hasOutsideAgent(run) ? null : run.model;
}

/** Decide, perform, append. A step commits what is recorded before it acts, so events travel in batches. */
async function work(shift: Shift, stop: AbortSignal): Promise<void> {
  const { lease, journal, inbox } = shift;
  const isOverdue = pendingApprovals(lease.run).some(({ expiresAt }) => Date.parse(expiresAt) <= Date.now());
  if (isOverdue) await expireApprovals(journal, lease.run.runId);
  if (isOverdue || inbox.hasNews) await inbox.take();
  let isCut = false;
  for (let steps = decide(lease.run); steps.length > 0; steps = decide(lease.run)) {
    // A signal has woken a run whose lease began with no model. The next lease opens one.
    if (lacksModels(shift)) return;
    for (const step of steps) isCut = (await performInTime(shift, step, stop)) === "out_of_time" || isCut;
    // Half a step has spoilt the workspace. A raise that comes now is left to the next lease, which builds a new one.
    if (isCut) continue;
    // A notification can be late, and the verdict must know of every message and every settled effect.
    if (inbox.hasNews || steps.some(({ kind }) => kind === "verify")) await inbox.take();
  }
}

/** Ends the lease's work in good order, and says when the run is next due. */
async function rest(lease: Lease, bench: Workbench): Promise<number | null> {
  // Closing records the last hosts that background jobs asked for.
  await bench.sendAgentAway();
  const wait = lease.run.finished ? undefined : waitOf(lease.run);
  if (wait) lease.record({ type: "run.waiting", ...wait });
  if (lease.run.finished) crashPoint("finish.before_commit");
  await lease.commit();
  crashPoint("release.after_commit");
  await (lease.run.finished ? bench.discard() : bench.park());
  if (decide(lease.run).length > 0) return 0;
  return wait?.until ? Math.max(0, Date.parse(wait.until) - Date.now()) : null;
}
