import { writtenName } from "@/server/run/control";
import { requestBehind } from "@/server/run/follow-up";
import type { InheritedEffect } from "@/server/run/fork";
import type { ReviewComment } from "@/server/run/records";
import type { RunState } from "@/server/run/state";
import type { Gap } from "./not-verified";

/** What people did to a run, and where a fork came from. Each part is absent when there is none. */
export interface ControlRecord {
  /** `read`: the model has replied since. */
  messages?: { by: string; at: string; text: string; read: boolean }[];
  raises?: { by: string; at: string; budget: string; from: number; to: number }[];
  /** The parent, its event that the fork started from, and the files at that event. */
  forkOf?: { runId: string; seq: number; tree: string };
  /** The run whose reviewer asked for this one. No check says whether the comments were met. */
  followUpOf?: { runId: string; by: string; comments: ReviewComment[] };
  /** Sent by the fork's ancestors, and not by it. `reused`: one of its calls got this one's result. */
  inheritedEffects?: (Omit<InheritedEffect, "result" | "target"> & { reused: boolean })[];
}

export function controlRecordOf(run: RunState): ControlRecord {
  const { fork, messages, raises, inheritedEffects } = run;
  const request = run.parent ? undefined : requestBehind(fork);
  return {
    ...(request && { followUpOf: { runId: request.runId, by: request.by.name, comments: request.comments } }),
    ...(messages.length > 0 && {
      messages: messages.map(({ by, at, text, afterTurn }) => ({ by: by.name, at, text, read: run.turn > afterTurn })),
    }),
    ...(raises.length > 0 && {
      raises: raises.map((raise) => ({ ...raise, by: raise.by.name, budget: writtenName(raise.budget) })),
    }),
    ...(fork && { forkOf: { runId: fork.of, seq: fork.seq, tree: (fork.checkpoints.at(-1) ?? run.base).tree } }),
    ...(inheritedEffects.length > 0 && {
      inheritedEffects: inheritedEffects.map(({ result: _result, target: _target, ...effect }) => ({
        ...effect,
        reused: run.reusedEffects.includes(effect.id),
      })),
    }),
  };
}

/** How an inherited effect stands, to follow its call in a line. */
export function inheritedStanding(effect: NonNullable<ControlRecord["inheritedEffects"]>[number]): string {
  const standing = effect.undoneBy ? `undone by ${effect.undoneBy}` : effect.state;
  return `${standing}, sent by ${effect.runId}${effect.reused ? "; this run used its result" : ""}`;
}

export function inheritedGap({ id, tool, runId, state, undoneBy }: InheritedEffect): Gap {
  const doubt = state === "failed" ? "did not take place" : "is not confirmed";
  return {
    name: `${tool} (${id})`,
    reason: `This run relies on that call of ${runId}, which ${undoneBy ? `${undoneBy} rolled back` : doubt}.`,
  };
}
