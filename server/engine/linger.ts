import { firstOf } from "@/server/agents/outside/attend";
import { decide, waitOf } from "@/server/run/decide";
import { kindOf } from "@/server/run/outside";
import type { Shift } from "./perform";

/** Under the minute after which many MCP clients give a call up. */
const LINGER_MS = 45_000;

/**
 * Keeps a waiting run, so that a quick answer finds the outside agent's process alive, and a remote agent's next call
 * finds its background jobs. False when the run should be released now.
 */
export async function linger({ lease, bench, inbox }: Shift, stop: AbortSignal): Promise<boolean> {
  const { run } = lease;
  const hasGuest = bench.desk !== undefined || (kindOf(run) === "remote" && run.turn > 0);
  const wait = hasGuest && !run.finished && !run.paused && decide(run).length === 0 ? waitOf(run) : undefined;
  if (!wait || stop.aborted) return false;

  lease.record({ type: "run.waiting", ...wait });
  await lease.commit();
  const until = wait.until ? Date.parse(wait.until) : Infinity;
  await firstOf([inbox.news()], Math.min(until - Date.now() + 1, LINGER_MS), stop);
  lease.lost.throwIfAborted();
  const goesOn = !stop.aborted && (inbox.hasNews || Date.now() >= until - 1);
  lease.record({ type: "run.woken", ...(!goesOn && { toRest: true }) });
  return goesOn;
}
