import { callsOf } from "./calls";
import type { EventOf } from "./events";
import type { RunState } from "./state";

/** Replies in a row that may ask for nothing before the model is given up on. */
export const MAX_IDLE_REPLIES = 3;

type TurnEvent = EventOf<"attempt.started" | "model.replied" | "model.failed">;

/** The part of the fold that follows attempts and the model's replies. */
export function changesByTurnEvent(run: RunState, event: TurnEvent): Partial<RunState> {
  switch (event.type) {
    case "attempt.started":
      return {
        attempt: event.attempt,
        turns: [],
      };
    case "model.replied":
      return replied(run, event);
    case "model.failed":
      if (event.compaction || event.recovery?.remedy === "fall_back") return {};
      return event.retryAt
        ? { retryAt: event.retryAt, modelFailures: run.modelFailures + 1 }
        : { stop: { reason: "model_error", detail: event.failure.message } };
  }
}

function replied(run: RunState, { turn, reply }: EventOf<"model.replied">): Partial<RunState> {
  const turns = [...run.turns, { number: turn, reply, reservation: run.reservation, results: [], rebuilt: false }];
  const openCalls = callsOf(reply, turn).map((call) => ({ ...call, started: false }));
  const recent = turns.slice(-MAX_IDLE_REPLIES);
  const idle = recent.length === MAX_IDLE_REPLIES && recent.every((each) => callsOf(each.reply, turn).length === 0);
  const detail = `The model gave ${MAX_IDLE_REPLIES} empty, cut-off or refused replies in a row. Try another model.`;
  return {
    turn,
    turns,
    openCalls,
    modelFailures: 0,
    interruptions: 0,
    stop: idle ? { reason: "model_error", detail } : run.stop,
  };
}
