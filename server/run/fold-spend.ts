import type { JournalEvent } from "./events";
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
      return settled(run, event.reply.usage);
    case "spend.released":
      return event.mayBeBilled ? forfeited(run) : { reservation: undefined };
    case "spend.capped":
      return { cap: event.cap };
    // A new lease looks at the caps again.
    case "run.leased":
    case "run.finished":
      return { ...forfeited(run), cap: undefined };
    case "run.woken":
    case "caps.changed":
      return { cap: undefined };
    default:
      return undefined;
  }
}

function settled({ cost, spentUsd }: RunState, usage: Usage): Partial<RunState> {
  return {
    reservation: undefined,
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
function forfeited({ reservation, cost, spentUsd }: RunState): Partial<RunState> | undefined {
  if (!reservation) return undefined;
  return {
    reservation: undefined,
    spentUsd: spentUsd + reservation.usd,
    cost: { ...cost, possibleUsd: (cost.possibleUsd ?? 0) + reservation.usd },
  };
}

export function remainingUsd(run: RunState): number {
  return (run.contract.budget.usd ?? Infinity) - run.spentUsd - run.family.spentUsd - (run.reservation?.usd ?? 0);
}

/** The cap that holds a run until its period turns or a person raises it. */
export function holdingCap({ cap }: RunState): MetCap | undefined {
  return cap?.brief ? undefined : cap;
}
