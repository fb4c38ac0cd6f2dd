import type { JournalEvent } from "./events";
import { hasOutsideAgent, kindOf } from "./outside";
import type { OutsideState, RunState } from "./state";

export const NO_OUTSIDE: OutsideState = { told: 0, starts: 0 };

/** The part of the fold that follows an outside agent. It sees every event, beside the other parts. */
export function changesByOutside(run: RunState, event: JournalEvent): Partial<RunState> | undefined {
  if (!hasOutsideAgent(run)) return undefined;
  const noting = (change: Partial<OutsideState>): Partial<RunState> => ({ outside: { ...run.outside, ...change } });
  switch (event.type) {
    case "attempt.started":
      return { outside: { ...NO_OUTSIDE, told: run.outside.told, heardAt: event.at } };
    case "agent.started":
      return {
        ...noting({ session: event.session, starts: run.outside.starts + 1, told: run.messages.length }),
        turn: run.turn + 1,
        interruptions: 0,
      };
    case "agent.called":
      if (run.finished) return undefined;
      return {
        ...noting({ isAwaited: false, heardAt: event.at }),
        openCalls: [...run.openCalls, { ...event.call, started: false }],
        // Belay sees nothing of a remote agent's model, so each call stands for a turn.
        turn: kindOf(run) === "remote" ? run.turn + 1 : run.turn,
      };
    case "call.finished": {
      const call = run.openCalls.find(({ id }) => id === event.callId);
      if (!call) return undefined;
      const { callId, tool, status, output, untrusted, images, notes } = event;
      const result = { callId, tool, status, output, untrusted, images, notes };
      return noting({ lastCall: { call, result }, told: run.messages.length, heardAt: event.at });
    }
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
