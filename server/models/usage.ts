import type { Usage } from "@/server/run/values";
import type { ModelRequest } from "./model";
import type { Price } from "./prices";
import type { SdkFinish } from "./sdk";

const CHARACTERS_PER_TOKEN = 4;
const TOKENS_PER_IMAGE = 1500;

export function usageOf(input: {
  reported: SdkFinish["usage"] | undefined;
  request: ModelRequest;
  replyCharacters: number;
  price: Price | undefined;
}): Usage {
  const { reported, request, replyCharacters, price } = input;
  // A server that does not count may send zeros, and no request is free.
  const reportedInput = count(reported?.inputTokens.total);
  const reportedOutput = count(reported?.outputTokens.total);
  const cacheReadTokens = count(reported?.inputTokens.cacheRead);
  const cacheWriteTokens = count(reported?.inputTokens.cacheWrite);
  const inputTokens =
    reportedInput || estimate(JSON.stringify(request).length) + (request.images?.size ?? 0) * TOKENS_PER_IMAGE;
  const outputTokens = reportedOutput || estimate(replyCharacters);
  const tokens = {
    inputTokens: Math.max(inputTokens, cacheReadTokens + cacheWriteTokens),
    outputTokens,
    cacheReadTokens,
    cacheWriteTokens,
  };
  const estimated = inputTokens !== reportedInput || outputTokens !== reportedOutput;
  return { ...tokens, estimated, usd: price?.(tokens) ?? null };
}

function count(reported: number | undefined): number {
  return reported !== undefined && reported > 0 && Number.isSafeInteger(reported) ? reported : 0;
}

function estimate(characters: number): number {
  return Math.ceil(characters / CHARACTERS_PER_TOKEN);
}
