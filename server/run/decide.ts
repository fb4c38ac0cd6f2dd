import type { Stop, Verdict } from "./records";
import { approvalOf, type OpenCall, type RunState } from "./state";
import { budgetStop, exceededBudget, remainingMs } from "./stops";
import { standingVerification, verdictOf } from "./verdict";

/** A step keeps its id until the journal shows that it is done. */
export type Step = { id: string } & (
  | { kind: "prepare_workspace" }
  | { kind: "start_attempt"; attempt: number }
  | { kind: "take_turn"; turn: number }
  | { kind: "make_call"; call: OpenCall }
  | { kind: "verify"; attempt: number }
  | { kind: "finish"; verdict: Verdict; stop: Stop | null }
);

/** What may be done now. No steps means that the run has finished, or waits for a person or a time. */
export function decide(run: RunState): Step[] {
  if (run.finished) return [];

  const verification = run.verifications.findLast(({ attempt }) => attempt === run.attempt);
  const verdict = verification && verdictOf(run.contract, verification);
  if (verdict && (verdict !== "failed" || run.attested)) return [finish(verdict, null)];
  if (verdict && run.attempt >= run.contract.budget.attempts) return [stop(run, budgetStop(run, "attempts"))];

  if (run.stop) return [stop(run, run.stop)];
  if (remainingMs(run) <= 0) return [stop(run, budgetStop(run, "minutes"))];
  if (!run.prepared && !run.attested) return [{ id: "workspace", kind: "prepare_workspace" }];

  // Calls run in the order they were written, because a later one may rely on an earlier one.
  const [call] = run.openCalls;
  if (call) return isHeld(run, call) ? [] : [{ id: `call-${run.turn}-${call.id}`, kind: "make_call", call }];
  if (run.claimedDone) return [{ id: `verify-${run.attempt}`, kind: "verify", attempt: run.attempt }];

  const exceeded = exceededBudget(run);
  if (exceeded) return [stop(run, exceeded)];
  if (run.attempt === 0 || verdict === "failed") {
    return [{ id: `attempt-${run.attempt + 1}`, kind: "start_attempt", attempt: run.attempt + 1 }];
  }
  return run.retryAt ? [] : [{ id: `turn-${run.turn + 1}`, kind: "take_turn", turn: run.turn + 1 }];
}

function isHeld(run: RunState, call: OpenCall): boolean {
  const approval = approvalOf(run, call);
  return approval !== undefined && approval.answer === undefined;
}

function finish(verdict: Verdict, cause: Stop | null): Step {
  return { id: "finish", kind: "finish", verdict, stop: cause };
}

function stop(run: RunState, cause: Stop): Step {
  return finish(standingVerification(run) ? "failed" : "stopped", cause);
}
