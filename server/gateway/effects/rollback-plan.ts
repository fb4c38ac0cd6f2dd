import { isUnconfirmed, mayHaveHappened, type Effect, type Rollback } from "@/server/run/effects";
import type { RunState } from "@/server/run/state";
import { undoArguments } from "../outside/undo";

export interface Plan extends Omit<Rollback, "of"> {
  /** What an earlier rollback, `by`, has undone. */
  undone: { effectId: string; tool: string; by: string }[];
}

/** What is left to undo of a run's effects, latest first, after its `earlier` rollbacks. */
export function planOf(run: RunState, earlier: RunState[]): Plan {
  const plan: Plan = { calls: [], cannotUndo: [], undone: [] };
  const undos = earlier.flatMap(({ runId, effects }) =>
    effects.filter(mayHaveHappened).map((undo) => ({ runId, undo })),
  );
  // A held call is prepared before the free calls ahead of it are, so only the time of sending gives their order.
  const sent = run.effects
    .filter(mayHaveHappened)
    .toSorted((a, b) => Date.parse(a.sentAt ?? "") - Date.parse(b.sentAt ?? ""));
  for (const effect of sent.toReversed()) {
    const named = { effectId: effect.id, tool: effect.tool };
    const tried = undos.find(({ undo }) => undo.callId === effect.id);
    if (tried?.undo.state === "verified") {
      plan.undone.push({ ...named, by: tried.runId });
      continue;
    }
    const call = tried
      ? `Its undo, ${tried.undo.id}, was sent and is not confirmed. Settle that first.`
      : undoOf(run, effect);
    if (typeof call === "string") plan.cannotUndo.push({ ...named, reason: call });
    else plan.calls.push(call);
  }
  return plan;
}

/** The call that undoes an effect, or why there is none. */
function undoOf({ tools }: RunState, effect: Effect): Plan["calls"][number] | string {
  const tool = tools.find(({ name }) => name === effect.tool);
  const name = tool?.behaviour.undo?.tool;
  if (!tool || name === undefined) return `${effect.tool} declares no undo.`;
  if (isUnconfirmed(effect)) return "Nothing shows whether it took place. Settle it first.";
  if (tools.some((each) => each.name === name && each.risk === "read")) {
    return `Its undo, ${name}, is classed as a read, which changes nothing.`;
  }
  const filled = undoArguments(tool, effect);
  return filled.ok ? { id: effect.id, name, args: filled.args } : filled.problem;
}
