import { effectOf, type RunState } from "@/server/run/state";

const EFFECT_GRACE_MS = 5000;

/** How long a worker that is told to stop lets its step go on. An effect that is cut off in flight may need a person. */
export function graceMs(run: RunState): number {
  const [call] = run.openCalls;
  return call && effectOf(run, call)?.state === "approved" ? EFFECT_GRACE_MS : 0;
}
