import { isDeepStrictEqual } from "node:util";
import { boundText } from "@/server/base/bounded-text";
import type { Args } from "@/server/contract/tools";
import { effectIn } from "@/server/journal/effects";
import { mayHaveHappened } from "@/server/run/effects";
import type { InheritedEffect } from "@/server/run/fork";
import { targetOf, type ToolFacts } from "@/server/run/rights";
import type { RunState } from "@/server/run/state";
import type { Gateway, Outcome } from "../tool";

const ARGUMENT_BYTES = 300;

/** Journals what a fork's ancestors have sent by now. An intent is in the table before its request leaves. */
export async function refreshInherited({ journal, recorder }: Pick<Gateway, "journal" | "recorder">): Promise<void> {
  const ancestors = recorder.run.fork?.ancestors;
  if (!ancestors) return;
  const table = journal.database.prisma.effect;
  // A child that is still at work has not yet handed its effects to its parent.
  const run = { OR: [{ id: { in: ancestors } }, { rootId: { in: ancestors } }] };
  const sent = await table.findMany({ where: { run }, orderBy: { number: "asc" } });
  // An undo that is not confirmed may still have taken place, and then the old result no longer stands.
  const undoing = await table.findMany({ where: { state: { not: "failed" }, run: { rollbackOf: { in: ancestors } } } });
  // A rollback's call has the id of the effect that it undoes.
  const undoneBy = new Map(undoing.map((row) => [effectIn(row).callId, row.runId]));
  const effects = sent.flatMap((row): InheritedEffect[] => {
    const effect = effectIn(row);
    const { id, tool, target, args, state, result } = effect;
    // One whose result this run has used stays listed, even if it turns out not to have taken place.
    const counts = mayHaveHappened(effect) || recorder.run.reusedEffects.includes(id);
    return counts ? [{ id, runId: row.runId, tool, target, args, state, result, undoneBy: undoneBy.get(id) }] : [];
  });
  const standings = (list: InheritedEffect[]): string =>
    list.map((each) => [each.id, each.state, each.undoneBy]).join();
  if (standings(effects) === standings(recorder.run.inheritedEffects)) return;
  recorder.record({ type: "effects.inherited", effects });
}

/** The inherited effect that this call would repeat. One that has been undone may be done again, if a person agrees. */
export function inheritedTwin(run: RunState, tool: ToolFacts, args: Args): InheritedEffect | undefined {
  return run.inheritedEffects.findLast(
    (effect) =>
      isSameTool(run, effect, tool) &&
      !effect.undoneBy &&
      effect.state !== "failed" &&
      isDeepStrictEqual(effect.args, args),
  );
}

/** Under its old name, or under a new one. While the old name is still in use, the two may differ in their headers. */
function isSameTool({ tools }: RunState, effect: InheritedEffect, tool: ToolFacts): boolean {
  if (effect.target !== targetOf(tool)) return false;
  return effect.tool === tool.name || !tools.some(({ name }) => name === effect.tool);
}

export function earlierOutcome(tool: ToolFacts, { id, runId, state, result }: InheritedEffect): Outcome {
  const output = result === undefined || typeof result === "string" ? result : JSON.stringify(result);
  const lead = `Not sent again: ${runId}, which this run descends from, made the same call as ${id}.`;
  const status = state === "verified" ? "ok" : "error";
  const note = `${lead} ${status === "ok" ? "It took place, and its result stands." : "It may have taken place, and is not confirmed. Do not repeat it."}`;
  return output ? { status, output, untrusted: tool.name, notes: [note] } : { status, output: note };
}

/** Why any other call of a tool that an ancestor used goes to a person. `subject` changes with each such effect. */
export function inheritedHold(run: RunState, tool: ToolFacts): { reason: string; subject: string } | undefined {
  const earlier = run.inheritedEffects.filter(
    (effect) => effect.tool === tool.name || effect.target === targetOf(tool),
  );
  const last = earlier.at(-1);
  if (!last) return undefined;
  const call = `${last.tool} with ${boundText(JSON.stringify(last.args), ARGUMENT_BYTES)}, as ${last.id}`;
  const undone = last.undoneBy ? `, which ${last.undoneBy} rolled back` : "";
  const more = earlier.length > 1 ? ` The fork's ancestors made ${earlier.length} such calls in all.` : "";
  return {
    reason: `This run is a fork, and ${last.runId} already called ${call}${undone}. This could do the same twice.${more}`,
    subject: `${tool.definition} ${earlier.map(({ id }) => id).join()}`,
  };
}
