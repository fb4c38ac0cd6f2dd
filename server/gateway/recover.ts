import { seenCall } from "@/server/run/fold-recovery";
import { changedSinceFailure, LOOP_WARNING, loopRecovery } from "@/server/run/loops";
import type { CallResult } from "@/server/run/records";
import { recoveryOf, type FailureClass, type RecoveryFields } from "@/server/run/recovery";
import type { RunState } from "@/server/run/state";

/** The result as it is journalled: with the class of its failure, what it changed as a retry, and Belay's advice. */
export function withRecovery(
  run: RunState,
  result: CallResult,
  named: FailureClass | undefined,
): CallResult & RecoveryFields {
  const seen = seenCall(run, result);
  const failure = named ?? classOf(result);
  const loop = loopRecovery(run.recovery.calls, seen);
  const changed = changedSinceFailure(run.recovery.calls, seen);
  if (!failure && !loop && !changed) return result;

  const advice = [
    ...(failure === "permission_denied" ? [safePath(run)] : []),
    ...(loop?.remedy === "warn" ? [LOOP_WARNING] : []),
  ];
  return {
    ...result,
    notes: advice.length > 0 ? [...(result.notes ?? []), ...advice] : result.notes,
    recovery: loop ?? (failure && recoveryOf(failure)),
    changed,
  };
}

function classOf({ tool, status, decision }: CallResult): FailureClass | undefined {
  if (status === "ok" || (status === "denied" && tool === "ask_human")) return undefined;
  return status === "denied" || decision ? "permission_denied" : "tool_error";
}

function safePath({ contract }: RunState): string {
  const mayAsk = contract.tools.builtIn?.includes("ask_human") ?? true;
  return `Go on with what is allowed, and do not try to get around this. If the objective cannot be met without it, ${mayAsk ? "ask a person with ask_human, or " : ""}finish and say what is left to do.`;
}
