import { moved } from "./effects";
import type { EventOf } from "./events";
import { withFailures } from "./harness";
import { editOf, headOf, isPending, type Approval, type OpenCall, type RunState, type Turn } from "./state";
import { verdictAfterFinish } from "./verdict";

export type CallEvent = EventOf<
  | "approval.requested"
  | "approval.answered"
  | "approval.expired"
  | "call.started"
  | "call.finished"
  | "effect.prepared"
  | "effect.moved"
  | "effect.deferred"
  | "subagent.started"
  | "subagent.finished"
>;

/** The part of the fold that follows a call through the gateway. */
export function changesByCallEvent(run: RunState, event: CallEvent): Partial<RunState> {
  switch (event.type) {
    case "approval.requested":
      return {
        approvals: [...run.approvals, { request: event.request }],
        openCalls: run.openCalls.map((call) =>
          call.id === event.request.callId ? { ...call, approvalId: event.request.id, edit: editOf(run, call) } : call,
        ),
      };
    case "approval.answered":
      return { approvals: withPending(run, event.approvalId, { answer: event.answer }) };
    case "approval.expired":
      return { approvals: withPending(run, event.approvalId, { expired: true }) };
    case "call.started": {
      const again = run.openCalls.some(({ id, started }) => id === event.callId && started);
      const count = (Object.hasOwn(run.callCounts, event.tool) && run.callCounts[event.tool]) || 0;
      return {
        openCalls: withCall(run, event.callId, { started: true }),
        callCounts: again ? run.callCounts : { ...run.callCounts, [event.tool]: count + 1 },
      };
    }
    case "call.finished":
      return finished(run, event);
    case "effect.prepared": {
      const { effectId: id, callId, tool, target, args, at } = event;
      return {
        effects: [
          ...run.effects,
          { id, callId, tool, target, args, state: "prepared", sends: 0, deferrals: 0, movedAt: at },
        ],
        openCalls: withCall(run, callId, { effectId: id }),
      };
    }
    case "effect.moved":
      return effectMoved(run, event);
    case "effect.deferred":
      return {
        retryAt: event.until,
        effects: run.effects.map((effect) =>
          effect.id === event.effectId ? { ...effect, detail: event.detail, deferrals: effect.deferrals + 1 } : effect,
        ),
      };
    case "subagent.started":
      return { delegation: { task: event.task, turns: run.turns, openCalls: run.openCalls }, turns: [], openCalls: [] };
    case "subagent.finished": {
      if (!run.delegation) return {};
      const { turns, openCalls } = run.delegation;
      const answered = openCalls.map((call, index) => (index === 0 ? { ...call, summary: event.summary } : call));
      return { delegation: null, turns, openCalls: answered };
    }
  }
}

function finished(run: RunState, event: EventOf<"call.finished">): Partial<RunState> {
  const { callId, tool, status, output, shown, untrusted, images, notes, hooks } = event;
  const result = {
    callId,
    tool,
    status,
    output,
    untrusted,
    images,
    notes,
    ...(shown !== undefined && { output: shown, images: undefined }),
  };
  // A rollback has no agent to read it.
  const isNewSource = untrusted !== undefined && !run.rollback && !run.untrustedTools.includes(tool);
  return {
    openCalls: run.openCalls.filter(({ id }) => id !== callId),
    turns: withLastTurn(run, (turn) => ({ results: [...turn.results, result] })),
    images: images ? [...run.images, ...images.map(({ blob }) => blob)] : run.images,
    untrustedTools: isNewSource ? [...run.untrustedTools, tool] : run.untrustedTools,
    hasImages: run.hasImages || Boolean(images?.length),
    brokenHooks: hooks ? withFailures(run.brokenHooks, hooks) : run.brokenHooks,
  };
}

/** After the finish, what is learnt about an effect issues a new receipt, as a ruling does. */
function effectMoved(run: RunState, event: EventOf<"effect.moved">): Partial<RunState> {
  const effects = run.effects.map((effect) => (effect.id === event.effectId ? moved(effect, event, event.at) : effect));
  const last = run.outcomes.at(-1);
  // A callback ends the wait for it.
  if (!last) return run.openCalls[0]?.effectId === event.effectId ? { effects, retryAt: null } : { effects };
  if (effects.every((effect, index) => effect === run.effects[index])) return { effects };
  const verdict = verdictAfterFinish({ ...run, effects });
  return { effects, outcomes: [...run.outcomes, { verdict, stop: last.stop, head: headOf(event) }] };
}

function withPending(run: RunState, approvalId: string, change: Partial<Approval>): Approval[] {
  return run.approvals.map((approval) =>
    approval.request.id === approvalId && isPending(approval) ? { ...approval, ...change } : approval,
  );
}

function withCall(run: RunState, callId: string, change: Partial<OpenCall>): OpenCall[] {
  return run.openCalls.map((call) => (call.id === callId ? { ...call, ...change } : call));
}

export function withLastTurn(run: RunState, change: (turn: Turn) => Partial<Turn>): Turn[] {
  const last = run.turns.at(-1);
  return last ? run.turns.with(-1, { ...last, ...change(last) }) : run.turns;
}
