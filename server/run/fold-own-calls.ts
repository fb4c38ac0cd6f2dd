import type { JournalEvent } from "./events";
import type { OwnCalls } from "./own-call-state";
import type { RunState } from "./state";

export const NO_OWN_CALLS: OwnCalls = { running: [], unasked: [] };

const MAX_UNASKED = 20;
const NO_OUTCOME = "It was allowed to run, and Belay has not heard how it ended. Look before you repeat it.";

/** The part of the fold that follows those calls. It comes after `changesByOutside`, and overrides it. */
export function changesByOwnCalls(run: RunState, event: JournalEvent): Partial<RunState> | undefined {
  const { own } = run;
  switch (event.type) {
    case "agent.called": {
      const { name, args } = event.call;
      if (run.finished || own.unspent?.call.name !== name || !event.call.own) return undefined;
      if (JSON.stringify(args) !== JSON.stringify(own.unspent.call.args)) return undefined;
      const call = { ...event.call, started: false, approvalId: own.unspent.approvalId };
      return { openCalls: [...run.openCalls, call], own: { ...own, unspent: undefined } };
    }
    case "call.granted": {
      const call = run.openCalls.find(({ id }) => id === event.callId);
      if (!call) return undefined;
      const result = { callId: call.id, tool: call.name, status: "interrupted", output: NO_OUTCOME } as const;
      return {
        openCalls: run.openCalls.filter((each) => each !== call),
        own: { ...own, running: [...own.running, { ...call, writes: event.writes }] },
        outside: { ...run.outside, lastCall: { call, result } },
      };
    }
    case "agent.acted": {
      const { call, heldBy } = event;
      const count = (Object.hasOwn(run.callCounts, call.name) && run.callCounts[call.name]) || 0;
      const unasked = heldBy ? [...own.unasked, { call, rule: heldBy }].slice(0, MAX_UNASKED) : own.unasked;
      return {
        own: { ...own, running: [...own.running, { ...call, started: true }], unasked },
        callCounts: { ...run.callCounts, [call.name]: count + 1 },
      };
    }
    case "call.finished": {
      if (own.running.some(({ id }) => id === event.callId)) {
        return { own: { ...own, running: own.running.filter(({ id }) => id !== event.callId) } };
      }
      const call = event.status === "interrupted" ? run.openCalls.find(({ id }) => id === event.callId) : undefined;
      if (!call?.own || call.started || call.approvalId === undefined) return undefined;
      return { own: { ...own, unspent: { call, approvalId: call.approvalId } } };
    }
    case "agent.prompted":
      return { turn: run.turn + 1, outside: { ...run.outside, told: run.messages.length } };
    case "attempt.started":
      return own.unspent && { own: { ...own, unspent: undefined } };
    default:
      return undefined;
  }
}
