import { isProviderFault } from "@/server/models/failures";
import type { EventOf, JournalEvent } from "@/server/run/events";
import type { RunState } from "@/server/run/state";

/**
 * The outage or rate limit that an outside agent met last, if no reply came after it. Such an agent meets an outage in
 * its own way: it crashes, or ends its turn with the work undone.
 */
export type Unserved = EventOf<"proxy.failed"> | undefined;

export function unservedAfter(before: Unserved, event: JournalEvent, run: RunState): Unserved {
  if (event.type === "proxy.replied" && !event.broken) return undefined;
  return event.type === "proxy.failed" && stopsTheAgent(run, event) ? event : before;
}

/** An agent can do without a helper model, but not without the contract's. */
function stopsTheAgent(run: RunState, { model, failure }: EventOf<"proxy.failed">): boolean {
  return failure.retryable && isProviderFault(failure) && model.startsWith(run.model?.id ?? "");
}
