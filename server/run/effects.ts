import { z } from "zod";
import { argsSchema, type Args } from "@/server/contract/tools";
import { actorSchema, type Actor } from "./records";

/**
 * An effect moves from `prepared` to `verified`. `approved` is its intent, committed before it is sent. It ends early
 * as `refused` (never sent) or `failed` (sent, and known not to have taken place), or gets stuck as `unknown`.
 */
export const EFFECT_STATES = [
  "prepared",
  "validated",
  "approved",
  "executed",
  "verified",
  "refused",
  "failed",
  "unknown",
] as const;
export type EffectState = (typeof EFFECT_STATES)[number];

export const effectMoveSchema = z.object({
  effectId: z.string(),
  state: z.enum(EFFECT_STATES),
  /** How Belay knows, or why it does not. */
  detail: z.string().optional(),
  /** With `approved`: the arguments that are sent. */
  args: argsSchema.optional(),
  /** What the service answered, for `${result.…}`. */
  result: z.unknown().optional(),
  /** The person who approved it, or who said what became of it. */
  by: actorSchema.optional(),
  /** With `executed`: Belay no longer waits for a confirmation. */
  givenUp: z.boolean().optional(),
  /** With `validated`: the stop switch came between its last intent and the request, so that send never was. */
  withheld: z.literal(true).optional(),
});
export type EffectMove = z.infer<typeof effectMoveSchema>;

/** A tool call that changes something outside the workspace. Its id is also its Idempotency-Key. */
export interface Effect {
  id: string;
  callId: string;
  tool: string;
  /** What the tool reaches, whatever it is called. */
  target?: string | undefined;
  args: Args;
  state: EffectState;
  detail?: string;
  result?: unknown;
  /** How often its intent was committed. Only an idempotent one has more than 1. */
  sends: number;
  sentAt?: string;
  /** Of the send before, if there was one. */
  earlierSentAt?: string;
  /** One of its intents was taken back. */
  withheld?: true;
  /** When it came to its state. */
  movedAt: string;
  /** Times that Belay has put it off since then. */
  deferrals: number;
  approvedBy?: Actor;
  settledBy?: Actor;
  givenUp?: boolean;
  /** The child run that sent it. */
  senderId?: string;
}

/** A run that undoes another's effects. It has no agent: its calls are fixed when it is created. */
export const rollbackSchema = z.object({
  of: z.string(),
  /** Latest effect first. Each call's id is that of the effect that it undoes. */
  calls: z.array(z.object({ id: z.string(), name: z.string(), args: argsSchema })),
  cannotUndo: z.array(z.object({ effectId: z.string(), tool: z.string(), reason: z.string() })),
});
export type Rollback = z.infer<typeof rollbackSchema>;

export function isSettled({ state }: Pick<Effect, "state">): boolean {
  return state === "verified" || state === "failed" || state === "refused";
}

/** It has taken place, or may have. */
export function mayHaveHappened({ sends, state }: Effect): boolean {
  return sends > 0 && state !== "failed";
}

/** It was sent, and nothing shows whether it took place. */
export function isUnconfirmed(effect: Effect): boolean {
  return effect.sends > 0 && !isSettled(effect);
}

/** Its state, with one that Belay has given up on told apart from one that it still waits for. */
export type Standing = EffectState | "unconfirmed";

export function standingOf({ state, givenUp }: Pick<Effect, "state" | "givenUp">): Standing {
  return state === "executed" && givenUp ? "unconfirmed" : state;
}

/** Belay has done what it can, and only a person, or a late callback, can settle it. */
export const FOR_A_PERSON: Standing[] = ["unknown", "unconfirmed"];

export function needsPerson(effect: Pick<Effect, "state" | "givenUp">): boolean {
  return FOR_A_PERSON.includes(standingOf(effect));
}

/** The first word on an effect's end stands, so a late poll or callback cannot reopen it. */
export function moved(effect: Effect, move: EffectMove, at: string): Effect {
  if (isSettled(effect)) return effect;
  const { state, detail, args = effect.args, result = effect.result, by, givenUp } = move;
  const next = { ...effect, state, detail, args, result, givenUp, movedAt: at, deferrals: 0 };
  if (move.withheld) {
    const sends = effect.sends - 1;
    return { ...next, state: sends > 0 ? "approved" : state, sends, sentAt: effect.earlierSentAt, withheld: true };
  }
  if (state !== "approved") return { ...next, settledBy: by };
  const times = { sentAt: at, ...(effect.sentAt && { earlierSentAt: effect.sentAt }) };
  return { ...next, ...times, sends: effect.sends + 1, approvedBy: by ?? effect.approvedBy };
}
