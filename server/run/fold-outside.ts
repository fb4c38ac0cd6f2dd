import type { JournalEvent } from "./events";
import { hasAgentInSandbox, hasOutsideAgent, kindOf, wasAway } from "./outside";
import { isSameParty } from "./records";
import { remoteRefusal, UNSEEN_SOURCES } from "./remote";
import { unfinishedCall, type OutsideState, type RunState } from "./state";

export const NO_OUTSIDE: OutsideState = { told: 0, starts: 0 };

/** The part of the fold that follows an outside agent. It sees every event, beside the other parts. */
export function changesByOutside(run: RunState, event: JournalEvent): Partial<RunState> | undefined {
  if (!hasOutsideAgent(run)) return undefined;
  const noting = (change: Partial<OutsideState>): Partial<RunState> => ({ outside: { ...run.outside, ...change } });
  switch (event.type) {
    case "attempt.started":
      return {
        outside: {
          ...NO_OUTSIDE,
          told: run.outside.told,
          isInvited: run.outside.isInvited,
          invitedBy: run.outside.invitedBy,
          heardAt: event.at,
        },
      };
    case "agent.started":
      return {
        ...noting({ session: event.session, starts: run.outside.starts + 1, told: run.messages.length }),
        turn: run.turn + 1,
        interruptions: 0,
      };
    case "agent.called":
      if (kindOf(run) === "remote" ? remoteRefusal(run) : run.finished) return undefined;
      return {
        ...noting({ isAwaited: false, heardAt: event.at }),
        openCalls: [...run.openCalls, { ...event.call, started: false }],
        // Belay sees nothing of a remote agent's model, so each call stands for a turn.
        ...(kindOf(run) === "remote" && { turn: run.turn + 1, ...distrusting(run, UNSEEN_SOURCES) }),
      };
    case "agent.invited": {
      const others = run.outside.invitedBy?.filter((each) => !isSameParty(each, event.by)) ?? [];
      return noting({ isInvited: true, invitedBy: [...others, event.by], heardAt: event.at });
    }
    case "network.visited": {
      // What its own commands download passes no tool that could mark it.
      const hasReached = hasAgentInSandbox(run) && event.by === "agent" && event.visits.some(({ allowed }) => allowed);
      return hasReached ? distrusting(run, "its own commands") : undefined;
    }
    case "call.finished": {
      const call = unfinishedCall(run, event.callId);
      if (!call) return undefined;
      const { callId, tool, status, output, untrusted, images, notes } = event;
      const result = { callId, tool, status, output, untrusted, images, notes };
      return noting({ lastCall: { call, result }, told: run.messages.length, heardAt: event.at });
    }
    case "run.leased":
    case "run.woken":
      return wasAway(run, event.at) ? noting({ heardAt: event.at }) : undefined;
    case "run.waiting":
      return noting({ isAwaited: event.for === "agent" });
    case "run.paused":
    case "run.finished":
      return noting({ isAwaited: false });
    case "run.resumed":
    case "budget.raised":
    case "verification.finished":
      return noting({ heardAt: event.at });
    case "agent.failed":
      return { stop: run.stop ?? event.stop };
    default:
      return undefined;
  }
}

function distrusting({ untrustedTools }: RunState, source: string): Partial<RunState> {
  return untrustedTools.includes(source) ? {} : { untrustedTools: [...untrustedTools, source] };
}
