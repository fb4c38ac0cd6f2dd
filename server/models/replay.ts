import { setTimeout as sleep } from "node:timers/promises";
import type { ReplyPart, Usage } from "@/server/run/values";
import { callIdsFor } from "./calls";
import type { Model, ModelRequest } from "./model";
import type { ReplayTurn } from "./replay-file";

const NO_USAGE: Usage = {
  inputTokens: 0,
  outputTokens: 0,
  cacheReadTokens: 0,
  cacheWriteTokens: 0,
  estimated: false,
  usd: 0,
};

/** Turn N of the run plays entry N, so any worker can go on where another stopped. */
export function replayModel(id: string, turns: ReplayTurn[]): Model {
  return {
    async reply(request, signal) {
      signal.throwIfAborted();
      const turn = turns[request.turn - 1];
      if (!turn) {
        const message = `${id} ran out of turns: it has ${turns.length} and the run needs turn ${request.turn}. Add turns to the file and start a new run.`;
        return { ok: false, failure: { kind: "rejected", message, retryable: false } };
      }
      // The timer rejects with an error of its own; the caller gets the reason it gave.
      if (turn.delay_ms) await sleep(turn.delay_ms, undefined, { signal }).catch(() => signal.throwIfAborted());
      return { ok: true, reply: { parts: partsOf(turn, request), ending: "complete", usage: { ...NO_USAGE } } };
    },
  };
}

function partsOf(turn: ReplayTurn, request: ModelRequest): ReplyPart[] {
  // Its ids hold the turn's number, so no earlier turn has them.
  const nextId = callIdsFor({ ...request, messages: [] });
  const parts: ReplyPart[] = turn.text ? [{ type: "text", text: turn.text }] : [];
  for (const call of turn.calls ?? []) {
    parts.push({ type: "call", id: nextId(), name: call.tool, args: structuredClone(call.args ?? {}) });
  }
  return parts;
}
