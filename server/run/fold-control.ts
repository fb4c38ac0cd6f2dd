import type { Budget } from "@/server/contract/contract";
import { budgetBehind, type PersonMessage, type Raise } from "./control";
import type { EventOf } from "./events";
import type { Fork } from "./fork";
import { hasAgent } from "./outside";
import { isPending, type RunState, type Turn } from "./state";
import { deletionStop } from "./stops";
import { verdictOf } from "./verdict";

export const UNREAD_MESSAGE = "A person sent a message after you wrote this. Read it, act on it, then finish again.";

export type ControlEvent = EventOf<
  "run.paused" | "run.resumed" | "message.sent" | "budget.raised" | "effects.inherited" | "effect.reused"
>;

/** The part of the fold that follows what people do to a run. */
export function changesByControlEvent(run: RunState, event: ControlEvent): Partial<RunState> {
  switch (event.type) {
    case "run.paused":
      return run.finished || run.stop ? {} : paused(run, event);
    case "run.resumed":
      return resumed(run, event);
    case "message.sent":
      return messaged(run, event);
    case "budget.raised":
      return raised(run, event);
    case "effects.inherited":
      return { inheritedEffects: event.effects };
    case "effect.reused":
      return { reusedEffects: [...run.reusedEffects, event.effectId] };
  }
}

/** How a fork's first state differs from any other run's. */
export function inheritedFrom(fork: Fork, { runId, contract, base }: EventOf<"run.created">): Partial<RunState> {
  const { checkpoints, memories, messages, unapproved, deleted, untrustedTools, reachedHosts = [] } = fork;
  return {
    fork,
    tree: checkpoints.at(-1)?.tree ?? base.tree,
    checkpoints,
    memories,
    messages: messages.map((message) => ({ ...message, afterTurn: 0 })),
    unapprovedPaths: unapproved,
    untrustedTools,
    reachedHosts,
    deletedFiles: deleted,
    stop: deletionStop({ runId, contract }, deleted),
  };
}

function paused(run: RunState, { by, reason, hold }: EventOf<"run.paused">): Partial<RunState> {
  if (!hold) return { paused: { by, reason } };
  return { paused: run.paused ?? { by, reason, hold }, holds: [...run.holds, { by, reason, hold }] };
}

/** A run's own pause and each hold are lifted apart, and it goes on once none is left. */
function resumed(run: RunState, { hold }: EventOf<"run.resumed">): Partial<RunState> {
  if (!hold) return { paused: run.holds[0] ?? null, retryAt: null };
  const holds = run.holds.filter((each) => each.hold?.id !== hold.id);
  return { holds, paused: run.paused?.hold ? (holds[0] ?? null) : run.paused };
}

function messaged(run: RunState, { by, text, at, seq, hash }: EventOf<"message.sent">): Partial<RunState> {
  const message: PersonMessage = { by, text, at, afterTurn: run.turn };
  const isClaimed = hasStandingClaim(run);
  // It was accepted in the instant before the finish was committed, so that finish does not stand.
  const isOvertaken = run.finished !== null && !run.review && !run.parent && isClaimed && run.finished.stop === null;
  const outcome = run.outcomes.at(-1);
  if (outcome && !isOvertaken) {
    return {
      messages: [...run.messages, message],
      outcomes: [...run.outcomes, { ...outcome, head: { seq, hash, at } }],
    };
  }

  const hear = (turns: Turn[]): Turn[] => {
    const last = turns.at(-1);
    if (!last) return turns;
    const results = last.results.map((result) =>
      isClaimed && result.tool === "finish" ? { ...result, output: UNREAD_MESSAGE } : result,
    );
    return turns.with(-1, { ...last, results, heard: [...(last.heard ?? []), message] });
  };
  return {
    ...(isOvertaken && reopened(run)),
    messages: [...run.messages, message],
    turns: hear(run.turns),
    delegation: run.delegation && { ...run.delegation, turns: hear(run.delegation.turns) },
    ...(isClaimed && { claimedDone: false, verifying: null, claimWithdrawn: true }),
  };
}

/** The agent has said "done", and nothing has refuted it yet. */
function hasStandingClaim(run: RunState): boolean {
  if (!hasAgent(run) || run.contest) return false;
  const last = run.verifications.at(-1);
  const hasHeld = last?.attempt === run.attempt && !run.claimWithdrawn && verdictOf(run.contract, last) !== "failed";
  return run.claimedDone || hasHeld;
}

function raised(run: RunState, { by, at, budget: asked }: EventOf<"budget.raised">): Partial<RunState> {
  // Two raises can cross, and the higher one stands.
  const raises = (Object.keys(asked) as (keyof Budget)[]).flatMap((budget): Raise[] => {
    const [from, to] = [run.contract.budget[budget], asked[budget]];
    return from !== undefined && to !== undefined && to > from ? [{ by, at, budget, from, to }] : [];
  });
  const cause = run.finished ? run.outcomes.at(-1)?.stop : run.stop;
  const isLifted = Boolean(cause) && raises.some(({ budget }) => budget === budgetBehind(cause?.reason ?? ""));
  if (run.finished && (!isLifted || run.review)) return {};

  const budget = { ...run.contract.budget, ...Object.fromEntries(raises.map((raise) => [raise.budget, raise.to])) };
  const contract = { ...run.contract, budget };
  const isStopLifted =
    run.stop !== null && raises.some((raise) => raise.budget === budgetBehind(run.stop?.reason ?? ""));
  return {
    ...(run.finished && reopened(run)),
    contract,
    raises: [...run.raises, ...raises],
    stop: isStopLifted ? deletionStop({ ...run, contract }, run.deletedFiles) : run.stop,
  };
}

/** The finish withdrew the open approvals and refused the unsent effects, so their calls begin again. */
function reopened(run: RunState): Partial<RunState> {
  const open = new Set(run.approvals.filter(isPending).map(({ request }) => request.id));
  const unsent = new Set(run.effects.filter(({ sends }) => sends === 0).map(({ id }) => id));
  const afresh = (calls: RunState["openCalls"]): RunState["openCalls"] =>
    calls.map((call) => ({
      ...call,
      approvalId: open.has(call.approvalId ?? "") ? undefined : call.approvalId,
      effectId: unsent.has(call.effectId ?? "") ? undefined : call.effectId,
    }));
  return {
    finished: null,
    outcomes: [],
    superseded: [...run.superseded, ...run.outcomes],
    verifying: null,
    approvals: run.approvals.map((approval) => (isPending(approval) ? { ...approval, withdrawn: true } : approval)),
    openCalls: afresh(run.openCalls),
    delegation: run.delegation && { ...run.delegation, openCalls: afresh(run.delegation.openCalls) },
  };
}
