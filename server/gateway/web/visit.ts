import { exchangeVia, type Exchange, type Request } from "@/server/outbound/exchange";
import { outside, type Reach, type Way } from "@/server/outbound/way";
import type { RunEvent } from "@/server/run/events";
import type { HostVisit } from "@/server/run/values";
import { hostOf } from "../web-hosts";

const TIMEOUT_SECONDS = 30;
export const MAX_BODY_BYTES = 5 * 1024 * 1024;

export interface Visit {
  result: Exchange;
  /** Names every host that was asked for. */
  events: RunEvent[];
}

/** One GET on the agent's behalf, with its redirects. */
export async function visit(request: Pick<Request, "url" | "headers" | "signal">, way: Way): Promise<Visit> {
  const visits = new Map<string, HostVisit>();
  const guarded = outside(way);
  const reach: Reach = async (url) => {
    const passage = await guarded(url);
    const host = hostOf(url);
    const refusal = passage.kind === "refused" ? { reason: passage.reason } : undefined;
    visits.set(host, { host, allowed: !refusal, ...refusal });
    return passage;
  };
  const limits = { timeoutMs: TIMEOUT_SECONDS * 1000, maxBytes: MAX_BODY_BYTES };
  const result = await exchangeVia({ ...request, ...limits, method: "GET" }, reach);
  const events: RunEvent[] = [{ type: "network.visited", by: "agent", visits: [...visits.values()] }];
  return { result, events: visits.size > 0 ? events : [] };
}
