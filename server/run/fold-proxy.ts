import type { EventOf, JournalEvent } from "./events";
import { possiblySpending, spending } from "./fold-spend";
import { inFlightUsd, type ModelUse, type ProxyState } from "./proxy-state";
import type { RunState } from "./state";

/** The part of the fold that follows the model proxy. `run` already has the other parts' changes, since both add to the spend. */
export function changesByProxy(run: RunState, event: JournalEvent): Partial<RunState> | undefined {
  const { proxy } = run;
  switch (event.type) {
    case "agent.started":
    case "agent.prompted":
      return { proxy: { ...proxy, hasSpareTurn: true } };
    case "proxy.requested": {
      const { requestId, reservedUsd } = event;
      return { proxy: { ...proxy, open: [...proxy.open, { requestId, reservedUsd }] } };
    }
    case "proxy.replied":
      return replied(run, event);
    case "proxy.failed": {
      const { open, reservedUsd } = closing(proxy, event.requestId);
      return { ...possiblySpending(run, event.mayBeBilled ? reservedUsd : 0), proxy: { ...proxy, open } };
    }
    case "proxy.refused":
      return { proxy: { ...proxy, refusals: [...proxy.refusals, event.reason] } };
    // No reply will settle what a lost worker left in flight.
    case "run.leased":
    case "run.finished":
      if (proxy.open.length === 0) return undefined;
      return { ...possiblySpending(run, inFlightUsd(proxy)), proxy: { ...proxy, open: [] } };
    default:
      return undefined;
  }
}

function replied(run: RunState, event: EventOf<"proxy.replied">): Partial<RunState> {
  const { proxy } = run;
  const { usage } = event.reply;
  const { open, reservedUsd } = closing(proxy, event.requestId);
  const spent = spending(run, usage);
  return {
    ...spent,
    ...possiblySpending(spent, event.mayCostMore ? reservedUsd - (usage.usd ?? 0) : 0),
    turn: proxy.hasSpareTurn ? run.turn : run.turn + 1,
    interruptions: 0,
    proxy: { ...proxy, open, hasSpareTurn: false, models: using(proxy.models, event) },
  };
}

function closing({ open }: ProxyState, id: string): Pick<ProxyState, "open"> & { reservedUsd: number } {
  const reservedUsd = open.find(({ requestId }) => requestId === id)?.reservedUsd ?? 0;
  return { open: open.filter(({ requestId }) => requestId !== id), reservedUsd };
}

function using(models: ModelUse[], { model: id, reply: { usage }, onPlan }: EventOf<"proxy.replied">): ModelUse[] {
  const known = models.find((use) => use.id === id);
  const before = known ?? { id, replies: 0, inputTokens: 0, outputTokens: 0, usd: 0 };
  const after = {
    ...before,
    ...(onPlan && { onPlan }),
    replies: before.replies + 1,
    inputTokens: before.inputTokens + usage.inputTokens,
    outputTokens: before.outputTokens + usage.outputTokens,
    usd: before.usd === null || usage.usd === null ? null : before.usd + usage.usd,
  };
  return known ? models.map((use) => (use === known ? after : use)) : [...models, after];
}
