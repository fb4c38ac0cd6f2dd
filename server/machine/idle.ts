import { setTimeout as sleep } from "node:timers/promises";

/** The wait between two rounds of background work. It keeps no process alive, and is false once `stop` has come. */
export function idleFor(ms: number, stop: AbortSignal): Promise<boolean> {
  return sleep(ms, true, { signal: stop, ref: false }).catch(() => false);
}
