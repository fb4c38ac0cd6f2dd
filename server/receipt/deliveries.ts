import { describeDeliver } from "@/server/contract/deliver";
import { branchOf, commitOf, linkOf, stateOf, type Delivery, type DeliveryState } from "@/server/run/delivery";
import type { Ask, DeliveryWait, Intent, Move } from "@/server/run/delivery-events";
import { counted } from "./figures";

export interface ReceiptDelivery {
  id: string;
  /** Such as "a pull request for main". */
  what: string;
  state: DeliveryState;
  /** Where it stands, in a sentence. */
  detail: string;
  requestedBy: string;
  repository: string | null;
  target: string | null;
  branch: string | null;
  commit: string | null;
  /** Of the pull request or the issue. */
  number: number | null;
  url: string | null;
  /** The runs with no agent that verified the result again, each time that the target had moved. */
  verifications: string[];
  followUps: string[];
}

const WAITS: Record<DeliveryWait, string> = {
  verdict: "Waits until the result is verified, or a person accepts it.",
  verification: "Waits for the checks on top of the target.",
  acceptance: "Waits until the result is accepted.",
  forge: "Belay does not merge it. It waits for someone on the forge.",
  loop: "Waits for its workflow to send another result.",
  turn: "Waits for another merge into the same target.",
  hold: "Held by a pause or the stop switch.",
};

const INTENTS: Record<Intent["effect"], string> = {
  branch: "About to create the branch.",
  push: "About to push the branch.",
  open: "About to open the pull request.",
  merge: "About to merge.",
  close: "About to close the pull request.",
  follow_up: "About to start a follow-up.",
  post: "About to post it.",
};

export const shortCommit = (commit: string): string => commit.slice(0, 12);

export function receiptDeliveryOf(delivery: Delivery): ReceiptDelivery {
  const { id, ask, by, place, verifications, followUps } = delivery;
  const { number, url } = linkOf(delivery);
  return {
    id,
    what: describeAsk(ask),
    state: stateOf(delivery),
    detail: standingOf(delivery),
    requestedBy: by.name,
    repository: place?.repository ?? null,
    target: place?.target ?? null,
    branch: branchOf(delivery) ?? null,
    commit: commitOf(delivery) ?? null,
    number: number ?? null,
    url: url ?? null,
    verifications,
    followUps: followUps.map(({ runId }) => runId),
  };
}

function standingOf({ reverted, end, blocked, deferred, wait, intent }: Delivery): string {
  const last = reverted ?? end;
  if (last) return describeMove(last);
  if (blocked !== undefined) return blocked;
  if (deferred !== undefined) return describeMove({ kind: "deferred", detail: deferred });
  return wait ? WAITS[wait] : intent ? INTENTS[intent.effect] : "Under way.";
}

function describeAsk(ask: Ask): string {
  switch (ask.kind) {
    case "result":
      return describeDeliver(ask.terms);
    case "revert":
      return `a pull request that reverts ${shortCommit(ask.commit)}`;
    case "issue":
      return "an issue";
    case "comment":
      return "a comment";
  }
}

export function describeMove(move: Move): string {
  switch (move.kind) {
    case "requested":
      return `${move.by.name} asked for ${describeAsk(move.ask)}.`;
    case "placed":
      return `It goes to ${move.place.repository} on ${move.place.forge}, for ${move.place.target}.`;
    case "waiting":
      return WAITS[move.for];
    case "intended":
      return INTENTS[move.intent.effect];
    case "pushed":
      return `Pushed ${shortCommit(move.commit)}, on top of ${shortCommit(move.parent)}.`;
    case "opened":
      return `Opened pull request ${move.number}.`;
    case "described":
      return `Gave the forge the latest receipt: ${move.isVerified ? "verified" : "not verified"}.`;
    case "rebased": {
      const again =
        move.runIds.length > 0 ? `, and started ${counted(move.runIds.length, "run")} to verify it again` : "";
      return `The target has moved. Rebased onto ${shortCommit(move.onto)}${again}.`;
    }
    case "followed_up":
      return `${move.detail} The follow-up ${move.runId} takes that up.`;
    case "sent_back":
      return `${move.detail} Its workflow was told.`;
    case "deferred":
      return `${move.detail} Belay will try again.`;
    case "blocked":
    case "closed":
    case "emptied":
      return move.detail;
    case "retried":
      return `${move.by.name} said to try again.`;
    case "abandoned":
      return `${move.by.name} abandoned it${move.reason ? `: ${move.reason}` : "."}`;
    case "delivered":
      if (move.branch) return `Created the branch ${move.branch}.`;
      return move.patch
        ? "The patch file is ready."
        : move.number
          ? `Opened issue ${move.number}.`
          : "Posted the comment.";
    case "merged": {
      const caveat = move.isAsProposed ? "" : " It held commits that Belay did not make or verify.";
      return `${move.by ? `${move.by} merged it on the forge` : "Merged"} as ${shortCommit(move.commit)}.${caveat}`;
    }
    case "reverted":
      return `${move.by} reverted it in ${shortCommit(move.commit)}.`;
  }
}

export function toneOfMove(move: Move): "good" | "warn" | "bad" | "quiet" {
  if (["opened", "delivered", "merged"].includes(move.kind)) return "good";
  if (["blocked", "reverted"].includes(move.kind)) return "bad";
  return ["deferred", "followed_up", "sent_back", "abandoned", "closed"].includes(move.kind) ? "warn" : "quiet";
}

/** The runs that a move started. */
export function runsStartedBy(move: Move): string[] {
  return move.kind === "rebased" ? move.runIds : move.kind === "followed_up" ? [move.runId] : [];
}
