import type { JournalEvent } from "./events";
import { inFlightUsd } from "./proxy-state";
import type { MetCap } from "./spend";
import type { RunState } from "./state";
import type { Usage } from "./values";

/** The part of the fold that follows money. Undefined when the event changes none of it. */
export function spendAfter(run: RunState, event: JournalEvent): Partial<RunState> | undefined {
  switch (event.type) {
    case "spend.reserved": {
      const { usd, model, inputTokens, preambleTokens, outputTokens } = event;
      return { ...forfeited(run), reservation: { usd, model, inputTokens, preambleTokens, outputTokens } };
    }
    case "model.replied":
    case "judge.replied":
      return { ...spending(run, event.reply.usage), reservation: undefined };
    case "context.compacted":
      return event.usage && { ...spending(run, event.usage), reservation: undefined };
    case "spend.released":
      return event.mayBeBilled ? forfeited(run) : { reservation: undefined };
    case "spend.capped":
      return { cap: event.cap };
    // A new lease looks at the caps again.
    case "run.leased":
    case "run.finished":
      return { ...forfeited(run), cap: undefined };
    case "run.woken":
      return event.toRest ? undefined : { cap: undefined };
    case "caps.changed":
      return { cap: undefined };
    default:
      return undefined;
  }
}

type Spend = Pick<RunState, "cost" | "spentUsd">;

export function spending({ cost, spentUsd }: Spend, usage: Usage): Spend {
  return {
    spentUsd: spentUsd + (usage.usd ?? 0),
    cost: {
      ...cost,
      usd: cost.usd === null || usage.usd === null ? null : cost.usd + usage.usd,
      inputTokens: cost.inputTokens + usage.inputTokens,
      outputTokens: cost.outputTokens + usage.outputTokens,
      estimated: cost.estimated || usage.estimated,
    },
  };
}

/** No reply will settle the open reservation, and the provider may have billed its request. */
function forfeited(run: RunState): Partial<RunState> | undefined {
  return run.reservation && { ...possiblySpending(run, run.reservation.usd), reservation: undefined };
}

export function possiblySpending({ cost, spentUsd }: Spend, usd: number): Spend | undefined {
  if (usd <= 0) return undefined;
  return { spentUsd: spentUsd + usd, cost: { ...cost, possibleUsd: (cost.possibleUsd ?? 0) + usd } };
}

/** What is set aside for the requests under way. */
export function reservedUsd(run: RunState): number {
  return (run.reservation?.usd ?? 0) + inFlightUsd(run.proxy);
}

export function remainingUsd(run: RunState): number {
  return (run.contract.budget.usd ?? Infinity) - run.spentUsd - run.family.spentUsd - reservedUsd(run);
}

/** The cap that holds a run until its period turns or a person raises it. */
export function holdingCap({ cap }: RunState): MetCap | undefined {
  return cap?.brief ? undefined : cap;
}
