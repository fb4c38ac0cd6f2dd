import { audit } from "@/server/database/audit";
import type { Effect as EffectRow } from "@/server/database/generated/client";
import { isSettled, moved, standingOf, type Effect, type EffectMove } from "@/server/run/effects";
import type { Journal } from "./journal";
import { withSignals } from "./signals";

export function effectIn({ body }: Pick<EffectRow, "body">): Effect {
  return JSON.parse(body) as Effect;
}

export interface Signalled {
  /** False when another word came first, or `may` refused. */
  counted: boolean;
  effect: Effect;
  runHasFinished: boolean;
}

/** Takes the first word from outside on an effect's end, a person's or a callback's, and signals it to the run. */
export async function signalOutcome(
  journal: Journal,
  runId: string,
  move: EffectMove,
  may: (effect: Effect) => boolean,
): Promise<Signalled> {
  const where = { id: move.effectId };
  const told = await withSignals(journal, runId, async ({ tx, status, send }): Promise<Signalled | string> => {
    const runHasFinished = status === "finished";
    const row = await tx.effect.findUniqueOrThrow({ where });
    if (row.runId !== runId) return row.runId;
    const before = effectIn(row);
    const isOpen = !isSettled(before) && may(before);
    if (isOpen) await audit(journal.database, tx, { target: runId, effect: move.effectId, state: move.state });
    const counted = isOpen && (await send(`outcome-${move.effectId}`, { type: "effect.moved", ...move }));
    if (!counted) return { counted, effect: before, runHasFinished };
    // Lists show the answer at once, although a worker may journal it much later.
    const effect = moved(before, move, new Date().toISOString());
    await tx.effect.update({ where, data: { state: standingOf(effect), body: JSON.stringify(effect) } });
    return { counted, effect, runHasFinished };
  });
  // A child has just handed the effect over to its parent.
  return typeof told === "string" ? signalOutcome(journal, told, move, may) : told;
}
