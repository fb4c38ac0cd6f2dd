import { sha256 } from "@/server/base/digest";
import { oneLine } from "@/server/base/visible";
import type { Recorder } from "@/server/journal/lease";
import { isSettled, needsPerson, type Effect, type EffectMove } from "@/server/run/effects";
import { targetOf } from "@/server/run/rights";
import { effectOf, type OpenCall } from "@/server/run/state";
import { isOutside } from "../registry";
import type { Cleared } from "../screen";

const KEY_CHARACTERS = 32;

/** Journals a screened call as a validated effect, if it is one and has not been yet. */
export function prepareEffect(
  recorder: Recorder,
  call: OpenCall,
  { tool, args, decision }: Omit<Cleared, "outcome">,
): void {
  if (!isOutside(tool) || decision.risk === "read" || call.effectId !== undefined) return;
  // The journal's head is unique to this run and this moment, and what is committed under it never changes.
  const effectId = `eff_${sha256(recorder.run.head.hash).slice(0, KEY_CHARACTERS)}`;
  recorder.record({
    type: "effect.prepared",
    effectId,
    callId: call.id,
    tool: tool.name,
    target: targetOf(tool),
    args,
  });
  recorder.record({ type: "effect.moved", effectId, state: "validated" });
}

/** The call was denied, expired or refused after it had been prepared. */
export function dropEffect(recorder: Recorder, call: OpenCall, why: string): void {
  const effect = effectOf(recorder.run, call);
  if (effect)
    recorder.record({ type: "effect.moved", effectId: effect.id, state: "refused", detail: oneLine(why, 500) });
}

/** A run that stops leaves no effect on its way. */
export function closeEffects(recorder: Recorder): void {
  for (const effect of recorder.run.effects.filter((each) => !isSettled(each) && !needsPerson(each))) {
    recorder.record({ type: "effect.moved", effectId: effect.id, ...endOf(effect) });
  }
}

function endOf({ sends, state }: Effect): Omit<EffectMove, "effectId"> {
  if (sends === 0) return { state: "refused", detail: "The run ended before it was sent." };
  if (state === "approved") return { state: "unknown", detail: "The run ended before an answer came." };
  return { state: "executed", givenUp: true, detail: "The run ended before it was confirmed." };
}
