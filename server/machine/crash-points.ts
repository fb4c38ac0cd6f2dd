/** Places where a test can have the process die or freeze. */
export const CRASH_POINTS = [
  "lease.after_take",
  "workspace.after_setup",
  "model.before_request",
  "model.after_reply",
  "call.after_intent",
  "call.after_run",
  "checkpoint.after_save",
  "approval.after_request",
  "effect.before_intent",
  "effect.after_intent",
  "effect.after_send",
  "effect.after_executed",
  "effect.after_confirm",
  "child.after_intent",
  "child.after_create",
  "child.before_report",
  "child.before_choice",
  "stage.after_intent",
  "stage.after_create",
  "stage.before_report",
  "action.after_intent",
  "action.after_post",
  "diagnosis.before_store",
  "label.before_store",
  "reflection.before_store",
  "verification.after_start",
  "verification.after_check",
  "verification.before_verdict",
  "finish.before_commit",
  "release.after_commit",
  "release.in_transaction",
  "memory.in_transaction",
  "dial.before_accept",
  "dial.in_transaction",
  "dial.after_accept",
  "canary.in_transaction",
  "eval.after_schedule",
  "eval.after_start",
  "firing.before_answer",
  "firing.after_claim",
  "firing.before_record",
  "delivery.after_request",
  "delivery.after_intent",
  "delivery.after_branch",
  "delivery.after_push",
  "delivery.after_open",
  "delivery.after_describe",
  "delivery.after_verifiers",
  "delivery.after_follow_up",
  "delivery.after_merge",
  "delivery.after_close",
  "delivery.after_post",
  "delivery.before_answer",
] as const;
export type CrashPoint = (typeof CRASH_POINTS)[number];

// BELAY_CRASH_AT is POINT, or POINT:N for the Nth time that this process gets there.
const [chosen, nth = "1"] = process.env.BELAY_CRASH_AT?.split(":") ?? [];
const signal = process.env.BELAY_CRASH_WITH === "SIGSTOP" ? "SIGSTOP" : "SIGKILL";
let hitsLeft = Number(nth);

export function crashPoint(name: CrashPoint): void {
  if (name === chosen && --hitsLeft === 0) process.kill(process.pid, signal);
}
