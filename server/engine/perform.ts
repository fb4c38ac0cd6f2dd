import { join } from "node:path";
import { takeTurn } from "@/server/agents/built-in";
import { attendAgent } from "@/server/agents/outside/attend";
import { refreshInherited } from "@/server/gateway/effects/inherited";
import { closeEffects } from "@/server/gateway/effects/prepare";
import { passCall } from "@/server/gateway/gateway";
import type { LivePolicy } from "@/server/gateway/live-policy";
import type { Gateway } from "@/server/gateway/tool";
import type { Inbox } from "@/server/journal/inbox";
import type { Journal } from "@/server/journal/journal";
import type { Lease } from "@/server/journal/lease";
import { briefOnProject } from "@/server/knowledge/brief";
import { crashPoint } from "@/server/machine/crash-points";
import type { Settings } from "@/server/machine/settings";
import { brief } from "@/server/memory/recall";
import { pastChildren } from "@/server/models/child-script";
import type { Model } from "@/server/models/model";
import type { Step } from "@/server/run/decide";
import { handOver } from "@/server/run/next-attempt";
import { kindOf } from "@/server/run/outside";
import type { Stop, Verdict } from "@/server/run/records";
import type { Sandbox } from "@/server/sandbox/sandbox";
import { filesWithNewSecrets, shownPatch } from "@/server/secrets/shown-patch";
import type { Vault } from "@/server/secrets/vault";
import type { Lab } from "@/server/verify/lab";
import { verify } from "@/server/verify/verifier";
import { collectChild, startChild } from "./children";
import { askAboutConflict } from "./conflict";
import { chooseCandidate, planCandidates } from "./contest";
import type { Workbench } from "./workbench";
import { makeMove } from "./workflow/make-move";
import { takeOverReview } from "./workflow/review";

const NO_PATCH = { bytes: new Uint8Array(), isRedacted: false };

export interface Engine {
  settings: Settings;
  journal: Journal;
  sandbox: Sandbox;
}

/** What one lease works with. */
export interface Shift extends Engine {
  lease: Lease;
  inbox: Inbox;
  bench: Workbench;
  vault: Vault;
  policy: LivePolicy;
  model: Model | undefined;
  fallback: Model | undefined;
  judge: Model | undefined;
}

/** Does one step and records what came of it. */
export async function perform(shift: Shift, step: Step, signal: AbortSignal): Promise<void> {
  const { lease, bench } = shift;
  switch (step.kind) {
    case "prepare_workspace":
      await bench.workspace(signal);
      return;
    case "start_attempt":
      return startAttempt(shift, step.attempt, signal);
    case "ask_person":
      return askAboutConflict(lease, step.conflict);
    case "take_turn":
      return askModel(shift, step.turn, signal);
    case "attend_agent": {
      const gateway = await gatewayOf(shift, signal);
      return gateway && attendAgent(gateway, bench, shift.inbox.news());
    }
    case "make_call": {
      const gateway = await gatewayOf(shift, signal);
      return gateway && passCall(gateway, step.call);
    }
    case "start_child":
      return startChild(shift, step.childId);
    case "collect_child":
      return collectChild(shift, step.childId);
    case "plan_candidates":
      return planCandidates(shift);
    case "choose_candidate":
      return chooseCandidate(shift);
    case "make_move":
      return makeMove(shift, step.move);
    case "verify":
      return verifyAttempt(shift, step.attempt, signal);
    case "finish":
      return finish(shift, step.verdict, step.stop);
  }
}

async function startAttempt(shift: Shift, attempt: number, signal: AbortSignal): Promise<void> {
  const { lease: recorder, bench, settings, journal, vault, policy } = shift;
  // The brief tells the agent the rules.
  await policy.refresh(true);
  await refreshInherited({ journal, recorder });
  // A remote agent lists its tools before its first call.
  if (kindOf(recorder.run) === "remote") await bench.toolbox.offerAll(signal);
  await briefOnProject({ settings, journal, recorder, store: await bench.store() });
  await brief({ settings, journal, recorder, vault, store: await bench.store(), signal });
  recorder.record({ type: "attempt.started", attempt, ...handOver(recorder.run) });
}

async function askModel(shift: Shift, turn: number, signal: AbortSignal): Promise<void> {
  const { lease: recorder, bench, settings, journal } = shift;
  const model = recorder.run.recovery.fallbackFrom === undefined ? shift.model : shift.fallback;
  if (!model) throw new Error("Attested work has no agent to take a turn.");
  await bench.toolbox.offerAll(signal);
  crashPoint("model.before_request");
  await takeTurn({ recorder, settings, journal }, pastChildren(model, recorder.run), turn, signal);
  crashPoint("model.after_reply");
}

async function verifyAttempt(shift: Shift, attempt: number, signal: AbortSignal): Promise<void> {
  const { lease: recorder, journal, policy } = shift;
  // Attested work makes no call, and its receipt still names the policy.
  if (recorder.run.attested) await policy.refresh(true);
  await refreshInherited({ journal, recorder });
  return verify(await labOf(shift, signal), attempt, shift.judge);
}

async function finish(shift: Shift, verdict: Verdict, stop: Stop | null): Promise<void> {
  const { lease: recorder, bench, journal, vault } = shift;
  // Its last changes belong to the result, and may alter the verdict.
  if (bench.desk) return bench.sendAgentAway();
  await bench.closeSession();
  closeEffects(recorder);
  const { base, tree } = recorder.run;
  const store = await bench.store();
  const changes = await store.changes(base.tree, tree);
  const patchWithheld = (vault.isLocked && changes.length > 0) || undefined;
  const { bytes, isRedacted } = patchWithheld ? NO_PATCH : await shownPatch(store, tree, vault.redactor);
  const secretFiles = isRedacted ? await filesWithNewSecrets(store, { tree, changes }, vault.redactor) : undefined;
  const result = { tree, changes, patch: await journal.blobs.put(bytes), patchWithheld, secretFiles };
  recorder.record({ type: "run.finished", verdict, stop, ...result });
  return takeOverReview(shift);
}

async function labOf(shift: Shift, signal: AbortSignal): Promise<Lab> {
  const { lease: recorder, bench, settings, journal, sandbox, vault } = shift;
  const folder = join(await bench.folder(), "verifier");
  return { settings, journal, recorder, vault, store: await bench.store(), sandbox, folder, signal };
}

/** Undefined when set-up failed, which the journal then says. */
async function gatewayOf(shift: Shift, signal: AbortSignal): Promise<Gateway | undefined> {
  const { lease: recorder, bench, settings, journal, vault, policy } = shift;
  const workspace = await bench.workspace(signal);
  if (!workspace) return undefined;
  await bench.toolbox.offerAll(signal);
  return {
    settings,
    journal,
    recorder,
    vault,
    policy,
    toolbox: bench.toolbox,
    jobs: bench.jobs,
    hooks: bench.hooks,
    store: await bench.store(),
    workspace,
    signal,
    shelf: () => bench.shelf(),
    session: () => bench.session(signal),
    lab: () => labOf(shift, signal),
    closeSession: () => bench.closeSession(),
    recordVisits: () => bench.recordVisits(),
    hasAgent: () => bench.desk !== undefined,
  };
}
