import { nextMove, workflowWait } from "@/server/workflow/decide";
import { isWorkflowRun, type Move, type WorkflowRun } from "@/server/workflow/moves";
import { childSteps, type ChildStep } from "./child-steps";
import { openChildren } from "./children";
import { newConflict, openConflict, type Conflict } from "./conflicts";
import { contestStep, type ContestStep } from "./contest";
import { futility } from "./next-attempt";
import { hasOutsideAgent, kindOf, remoteDeadline } from "./outside";
import type { Stop, Verdict } from "./records";
import { approvalOf, effectOf, isPending, type OpenCall, type RunState } from "./state";
import { budgetStop, exceededBudget, remainingMs, silenceStop } from "./stops";
import { rollbackVerdict, standingVerification, verdictOf, withEffects } from "./verdict";

/** A step keeps its id until the journal shows that it is done. */
export type Step = { id: string } & (
  | { kind: "prepare_workspace" }
  | { kind: "start_attempt"; attempt: number }
  | { kind: "ask_person"; conflict: Conflict }
  | { kind: "take_turn"; turn: number }
  | { kind: "attend_agent" }
  | { kind: "make_call"; call: OpenCall }
  | ChildStep
  | ContestStep
  | { kind: "make_move"; move: Move }
  | { kind: "verify"; attempt: number }
  | { kind: "finish"; verdict: Verdict; stop: Stop | null }
);

/** What may be done now. No steps means that the run has finished, or waits for a person or a time. */
export function decide(run: RunState): Step[] {
  if (run.finished || isHeldByPause(run)) return [];
  if (isWorkflowRun(run)) return workflowSteps(run);
  const forChildren = childSteps(run);
  if (forChildren) return forChildren;
  if (run.contest) return [contestStep(run)];
  if (run.family.summary !== undefined) return [finish("unverified", null)];

  const verification = run.verifications.findLast(({ attempt }) => attempt === run.attempt);
  const verdict = verification && !run.claimWithdrawn ? verdictOf(run.contract, verification) : undefined;
  if (verdict && (verdict !== "failed" || run.attested)) return [finish(withEffects(run, verdict), null)];
  if (verdict && run.attempt >= run.contract.budget.attempts) return [stop(run, budgetStop(run, "attempts"))];

  if (run.stop) return [stop(run, run.stop)];
  if (remainingMs(run) <= 0) return [stop(run, budgetStop(run, "minutes"))];
  if (run.cap) return [];
  if (!run.prepared && !run.attested) return [{ id: "workspace", kind: "prepare_workspace" }];

  // Calls run in the order they were written, because a later one may rely on an earlier one.
  const [call] = run.openCalls;
  // A remote agent may call before the attempt that its call belongs to has begun.
  const isEarly = kindOf(run) === "remote" && (run.attempt === 0 || verdict === "failed");
  if (call && !isEarly) return waitOf(run) ? [] : [{ id: `call-${run.turn}-${call.id}`, kind: "make_call", call }];
  if (run.rollback) return [finish(rollbackVerdict(run), null)];
  if (run.claimedDone) return [{ id: `verify-${run.attempt}`, kind: "verify", attempt: run.attempt }];

  // An outside agent is refused the turn that it cannot have, and may until then finish on its last one.
  if (run.attempt > 0 && verdict !== "failed" && hasOutsideAgent(run)) return outsideSteps(run);
  const exceeded = exceededBudget(run);
  if (exceeded) return [stop(run, exceeded)];
  if (run.attempt === 0 || verdict === "failed") return nextAttempt(run);
  return run.retryAt ? [] : [{ id: `turn-${run.turn + 1}`, kind: "take_turn", turn: run.turn + 1 }];
}

function workflowSteps(run: WorkflowRun): Step[] {
  const move = nextMove(run);
  if (move?.do === "finish" && move.files.tree === run.tree) return [finish(move.verdict, move.stop)];
  return move ? [{ id: `move-${run.head.seq}`, kind: "make_move", move }] : [];
}

function outsideSteps(run: RunState): Step[] {
  if (kindOf(run) !== "remote") return [{ id: `agent-${run.head.seq}`, kind: "attend_agent" }];
  const exceeded = exceededBudget(run);
  if (exceeded) return [stop(run, exceeded)];
  return Date.parse(run.head.at) >= remoteDeadline(run).silentAt ? [stop(run, silenceStop(run))] : [];
}

function nextAttempt(run: RunState): Step[] {
  if (openConflict(run)) return [];
  const conflict = newConflict(run);
  if (conflict) return [{ id: `conflict-${run.attempt}`, kind: "ask_person", conflict }];
  const futile = futility(run);
  if (futile) return [stop(run, futile)];
  return [{ id: `attempt-${run.attempt + 1}`, kind: "start_attempt", attempt: run.attempt + 1 }];
}

/** An effect that has been sent is still seen to its end, and a run that cannot go on still finishes. */
function isHeldByPause(run: RunState): boolean {
  if (!run.paused || run.stop) return false;
  // The stop switch holds a second send too.
  if (run.holds.some(({ hold }) => hold?.kind === "stop")) return true;
  const [call] = run.openCalls;
  return !call || !effectOf(run, call)?.sends;
}

export interface Wait {
  for: "approval" | "outcome" | "confirmation" | "retry" | "cap" | "agent" | "children" | "action";
  /** When it ends by itself. */
  until?: string | undefined;
}

/** What keeps the next call or turn from being made. */
export function waitOf(run: RunState): Wait | undefined {
  if (isWorkflowRun(run)) return workflowWait(run);
  if (openChildren(run).length > 0) return { for: "children" };
  if (run.cap) return { for: run.cap.brief ? "retry" : "cap", until: run.cap.until };
  const [call] = run.openCalls;
  const conflict = call ? undefined : openConflict(run);
  if (conflict) return { for: "approval", until: conflict.request.expiresAt };
  if (!call && awaitsRemote(run)) return { for: "agent", until: new Date(remoteDeadline(run).until).toISOString() };
  if (!call) return run.retryAt ? { for: "retry", until: run.retryAt } : undefined;
  const approval = approvalOf(run, call);
  if (approval && isPending(approval)) return { for: "approval", until: approval.request.expiresAt };
  const effect = effectOf(run, call);
  if (effect?.state === "unknown") return { for: "outcome" };
  return run.retryAt ? { for: "confirmation", until: run.retryAt } : undefined;
}

function awaitsRemote(run: RunState): boolean {
  return kindOf(run) === "remote" && run.attempt > 0 && !run.claimedDone && !run.paused;
}

function finish(verdict: Verdict, cause: Stop | null): Step {
  return { id: "finish", kind: "finish", verdict, stop: cause };
}

function stop(run: RunState, cause: Stop): Step {
  return finish(standingVerification(run) && !run.claimWithdrawn ? "failed" : "stopped", cause);
}
