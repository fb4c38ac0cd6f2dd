import type { Ask, DeliveryWait, Intent, Move, Place, Proposal, StageRequest } from "./delivery-events";
import type { Actor } from "./records";

export const DELIVERY_STATES = [
  "waiting",
  "working",
  "open",
  "needs_person",
  "delivered",
  "merged",
  "reverted",
  "closed",
  "empty",
] as const;
export type DeliveryState = (typeof DELIVERY_STATES)[number];
export const UNDER_WAY: DeliveryState[] = ["waiting", "working", "open", "needs_person"];

export type MoveOf<Kind extends Move["kind"]> = Extract<Move, { kind: Kind }>;

/** The fold of one delivery's moves. */
export interface Delivery {
  id: string;
  ask: Ask;
  by: Actor;
  request: StageRequest | undefined;
  place?: Place;
  wait?: DeliveryWait | undefined;
  /** An effect whose outcome is not known. */
  intent?: Intent | undefined;
  pushed?: Proposal;
  pull?: { number: number; url: string };
  described?: string | undefined;
  /** The standing result on top of a later head of the target. */
  rebased?: MoveOf<"rebased"> | undefined;
  /** Rebases since the result last changed, or a person said to try again. */
  rounds: number;
  /** Every run that has verified it again. */
  verifications: string[];
  /** The last one's result is the one on its way. */
  followUps: MoveOf<"followed_up">[];
  /** How many follow-ups came before a person last said to try again. */
  forgiven: number;
  /** The review comments that have been taken up. */
  comments: string[];
  /** What its workflow was told, until that sends another result. */
  sentBack?: string | undefined;
  /** Why the last try failed, until something goes well. */
  deferred?: string | undefined;
  blocked?: string | undefined;
  abandoned?: MoveOf<"abandoned">;
  end?: MoveOf<"delivered" | "merged" | "closed" | "emptied">;
  reverted?: MoveOf<"reverted">;
}

export function deliveryAfter(id: string, before: Delivery | undefined, move: Move): Delivery {
  if (move.kind === "requested") {
    const { ask, by, request } = move;
    return { id, ask, by, request, rounds: 0, verifications: [], followUps: [], comments: [], forgiven: 0 };
  }
  if (!before) throw new Error(`The delivery ${id} must begin with its request, not with "${move.kind}".`);
  if (move.kind === "deferred") return { ...before, deferred: move.detail };
  return { ...before, wait: undefined, deferred: undefined, ...changesBy(before, move) };
}

function changesBy(before: Delivery, move: Exclude<Move, { kind: "requested" | "deferred" }>): Partial<Delivery> {
  switch (move.kind) {
    case "placed":
      return { place: move.place };
    case "waiting":
      return { wait: move.for };
    case "intended":
      return { intent: move.intent };
    case "pushed":
      return { intent: undefined, pushed: { commit: move.commit, parent: move.parent, tree: move.tree } };
    case "opened":
      return { intent: undefined, pull: { number: move.number, url: move.url } };
    case "described":
      return { described: move.digest };
    case "rebased":
      return { rebased: move, rounds: before.rounds + 1, verifications: [...before.verifications, ...move.runIds] };
    case "followed_up":
      return {
        followUps: [...before.followUps, move],
        comments: [...before.comments, ...(move.comments ?? [])],
        request: move.request ?? before.request,
        intent: undefined,
        rebased: undefined,
        rounds: 0,
        blocked: undefined,
        sentBack: undefined,
      };
    case "sent_back":
      return { sentBack: move.detail, comments: [...before.comments, ...(move.comments ?? [])] };
    case "blocked":
      return { blocked: move.detail };
    case "retried":
      return { blocked: undefined, rebased: undefined, rounds: 0, forgiven: before.followUps.length };
    case "abandoned":
      return { abandoned: move, blocked: undefined };
    case "reverted":
      return { reverted: move };
    case "delivered":
    case "merged":
    case "closed":
    case "emptied":
      return { end: move, intent: undefined, blocked: undefined };
  }
}

export function deliveriesAfter(all: Delivery[], { deliveryId, move }: { deliveryId: string; move: Move }): Delivery[] {
  const index = all.findIndex(({ id }) => id === deliveryId);
  const after = deliveryAfter(deliveryId, all[index], move);
  return index < 0 ? [...all, after] : all.with(index, after);
}

export function stateOf({ reverted, end, blocked, wait, pull }: Delivery): DeliveryState {
  if (reverted) return "reverted";
  if (end) return end.kind === "emptied" ? "empty" : end.kind;
  if (blocked !== undefined) return "needs_person";
  if (pull) return "open";
  return wait === "verdict" ? "waiting" : "working";
}

/** The run whose result is on its way. */
export function resultRunOf({ ask, followUps }: Delivery): string | undefined {
  return followUps.at(-1)?.runId ?? (ask.kind === "result" ? ask.runId : undefined);
}

/** The commit that holds the change now: on the target once merged, and on the branch before. */
export function commitOf({ end, pushed }: Delivery): string | undefined {
  return (end && "commit" in end ? end.commit : undefined) ?? pushed?.commit;
}

export function linkOf({ end, pull }: Delivery): { number?: number | undefined; url?: string | undefined } {
  return pull ?? (end?.kind === "delivered" ? { number: end.number, url: end.url } : {});
}

export function branchOf({ end, place, pushed }: Delivery): string | undefined {
  return (end?.kind === "delivered" ? end.branch : undefined) ?? (pushed && place?.branch);
}
