import type { Usage } from "@/server/run/values";
import type { ModelRequest } from "./model";
import type { Price, Tokens } from "./prices";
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
  const tokens = {
    inputTokens: reported?.inputTokens.total,
    outputTokens: reported?.outputTokens.total,
    cacheReadTokens: reported?.inputTokens.cacheRead,
    cacheWriteTokens: reported?.inputTokens.cacheWrite,
  };
  const guess = (): Guess => ({
    inputTokens: tokensIn(JSON.stringify(request).length) + (request.images?.size ?? 0) * TOKENS_PER_IMAGE,
    outputTokens: tokensIn(replyCharacters),
  });
  return countedUsage(tokens, guess, price);
}

type Guess = Pick<Tokens, "inputTokens" | "outputTokens">;

/** The provider's counts, and a guess for those that it left out. */
export function countedUsage(reported: Partial<Tokens>, guess: () => Guess, price: Price | undefined): Usage {
  // A server that does not count may send zeros, and no request is free.
  const reportedInput = count(reported.inputTokens);
  const reportedOutput = count(reported.outputTokens);
  const cacheReadTokens = count(reported.cacheReadTokens);
  const cacheWriteTokens = count(reported.cacheWriteTokens);
  const inputTokens = reportedInput || guess().inputTokens;
  const outputTokens = reportedOutput || guess().outputTokens;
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

export function tokensIn(characters: number): number {
  return Math.ceil(characters / CHARACTERS_PER_TOKEN);
}
