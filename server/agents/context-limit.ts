import { compileContext } from "@/server/context/compile";
import type { Message, ModelRequest } from "@/server/models/model";
import type { RunEvent } from "@/server/run/events";
import { recoveryOf } from "@/server/run/recovery";
import type { RunState } from "@/server/run/state";
import { compactionsOf, sizeOf } from "./compactions";

const COMPACT_ABOVE = 0.8;
/** Each compaction costs the provider's cache, so it makes room for many turns. */
const COMPACT_TO = 0.5;
const USUAL_TOKENS_PER_CHARACTER = 1 / 4;

/** What `agent.context_tokens` asks for before the next request: nothing, a compaction, or a stop. */
export function keepWithinContext(run: RunState, tools: ModelRequest["tools"]): RunEvent | undefined {
  const limit = run.contract.agent.contextTokens;
  if (limit === undefined) return undefined;
  const { system, messages } = compileContext(run);
  const fixed = system.length + JSON.stringify(tools).length;
  const rate = tokensPerCharacter(run, messages, fixed);
  const tokensIn = (size: number): number => Math.ceil((fixed + size) * rate);
  const fromTokens = tokensIn(sizeOf(messages));
  if (fromTokens <= limit * COMPACT_ABOVE) return undefined;

  const ways = compactionsOf(run).map(({ compaction, size }) => ({ compaction, toTokens: tokensIn(size) }));
  // The agent has not read the last turn's results yet, so they are cut only when the limit itself demands it.
  const sparing = ways.filter(({ compaction }) => compaction.shortened < run.turns.length);
  const chosen =
    sparing.find(({ toTokens }) => toTokens <= limit * COMPACT_TO) ??
    sparing.toSorted((a, b) => a.toTokens - b.toTokens).find(({ toTokens }) => toTokens <= limit) ??
    ways.find(({ toTokens }) => toTokens <= limit);
  if (chosen && chosen.toTokens < fromTokens) return { type: "context.compacted", fromTokens, ...chosen };
  if (fromTokens <= limit) return undefined;

  const least = Math.min(...ways.map(({ toTokens }) => toTokens));
  const message = `The brief, the tools and the digest of earlier turns need about ${least} tokens, and the contract says "context_tokens: ${limit}". Fork the run with a higher value.`;
  const failure = { kind: "too_long", message, retryable: false } as const;
  return { type: "model.failed", failure, recovery: recoveryOf("context_too_long", "stop") };
}

/** The provider's count of the last request corrects the estimate, unless a compaction has changed that request since. */
function tokensPerCharacter({ turns, recovery }: RunState, messages: Message[], fixed: number): number {
  const replyAt = messages.findLastIndex(({ role }) => role === "assistant");
  const counted = replyAt > 0 && recovery.compactions === 0 ? (turns.at(-1)?.reply.usage.inputTokens ?? 0) : 0;
  return Math.max(USUAL_TOKENS_PER_CHARACTER, counted / (fixed + sizeOf(messages.slice(0, replyAt))));
}
