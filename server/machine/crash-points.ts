/** Places where a test can have the process die, by naming one in BELAY_CRASH_AT. */
export type CrashPoint =
  | "effect.before_intent"
  | "effect.after_intent"
  | "effect.after_send"
  | "effect.after_executed"
  | "effect.after_confirm";

const chosen = process.env.BELAY_CRASH_AT;

export function crashPoint(name: CrashPoint): void {
  if (name === chosen) process.kill(process.pid, "SIGKILL");
}
