import { standingOf, type Standing } from "./effects";
import type { JournalEvent } from "./events";

export interface EffectStep {
  seq: number;
  at: string;
  /** `waiting`: Belay put it off, to look again later. */
  state: Standing | "waiting";
  detail: string | null;
  by: string | null;
  /** Looks in a row are one step, which has the time and the detail of the last. */
  times: number;
}

/** What happened to one effect, oldest first. */
export function historyOf(events: JournalEvent[], effectId: string): EffectStep[] {
  const steps: EffectStep[] = [];
  for (const event of events) {
    if (!("effectId" in event) || event.effectId !== effectId) continue;
    const step = { seq: event.seq, at: event.at, detail: null, by: null, times: 1 };
    if (event.type === "effect.prepared") steps.push({ ...step, state: "prepared" });
    if (event.type === "effect.moved") {
      steps.push({ ...step, state: standingOf(event), detail: event.detail ?? null, by: event.by?.name ?? null });
    }
    if (event.type === "effect.deferred") {
      const before = steps.at(-1)?.state === "waiting" ? steps.pop() : undefined;
      steps.push({ ...step, state: "waiting", detail: event.detail, times: (before?.times ?? 0) + 1 });
    }
  }
  return steps;
}
