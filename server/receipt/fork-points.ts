import type { JournalEvent } from "@/server/run/events";
import type { RunState } from "@/server/run/state";
import { verdictOf } from "@/server/run/verdict";
import { listed } from "./not-verified";

/** A point of a run's journal that is worth forking from. */
export interface ForkPoint {
  seq: number;
  at: string;
  tree: string;
  attempt: number;
  turn: number;
  kind: "start" | "change" | "verification";
  /** What happened there, in a few words. */
  description: string;
}

/** `run` is the state after the event. */
export function forkPointAt(event: JournalEvent, run: RunState): ForkPoint | undefined {
  const place = { seq: event.seq, at: event.at, tree: run.tree, attempt: run.attempt, turn: run.turn };
  if (event.type === "run.created") return { ...place, kind: "start", description: "The start" };
  if (event.type === "workspace.changed") {
    return { ...place, kind: "change", description: `Changed ${listed(event.changes.map(({ path }) => path))}` };
  }
  if (event.type === "candidate.chosen") return { ...place, kind: "change", description: "The winner's result" };
  const verification = event.type === "verification.finished" ? run.verifications.at(-1) : undefined;
  if (!verification) return undefined;
  const description = `Attempt ${verification.attempt}: ${verdictOf(run.contract, verification)}`;
  return { ...place, kind: "verification", description };
}
