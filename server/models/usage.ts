import { z } from "zod";
import type { Usage } from "@/server/run/values";
import type { ModelRequest } from "./model";
import type { Price, Tokens } from "./prices";
import type { SdkFinish } from "./sdk";

const CHARACTERS_PER_TOKEN = 4;
const TOKENS_PER_IMAGE = 1500;

/** What a chat server reports and its SDK does not read. */
const chatUsageSchema = z.object({
  prompt_tokens: z.number().positive(),
  total_tokens: z.number().nullish(),
  prompt_tokens_details: z.object({ cache_write_tokens: z.number().nullish() }).nullish(),
});

export function usageOf(input: {
  reported: SdkFinish["usage"] | undefined;
  request: ModelRequest;
  replyCharacters: number;
  price: Price | undefined;
}): Usage {
  const { reported, request, replyCharacters, price } = input;
  const chat = chatUsageSchema.safeParse(reported?.raw).data;
  const tokens = {
    inputTokens: reported?.inputTokens.total,
    // Some servers count reasoning only in the total.
    outputTokens: Math.max(reported?.outputTokens.total ?? 0, chat ? (chat.total_tokens ?? 0) - chat.prompt_tokens : 0),
    cacheReadTokens: reported?.inputTokens.cacheRead,
    cacheWriteTokens: reported?.inputTokens.cacheWrite ?? chat?.prompt_tokens_details?.cache_write_tokens ?? 0,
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
  const hourWriteTokens = Math.min(count(reported.hourWriteTokens), cacheWriteTokens);
  return { ...tokens, estimated, usd: price?.({ ...tokens, hourWriteTokens }) ?? null };
}

function count(reported: number | undefined): number {
  return reported !== undefined && reported > 0 && Number.isSafeInteger(reported) ? reported : 0;
}

export function tokensIn(characters: number): number {
  return Math.ceil(characters / CHARACTERS_PER_TOKEN);
}
