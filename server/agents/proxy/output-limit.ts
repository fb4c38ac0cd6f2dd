import type { Provider } from "@/server/models/providers";
import { count, fields, type Fields } from "./json";
import type { Format } from "./operations";

/** Anthropic takes no smaller budget for thinking, and wants it below the output limit. */
const LEAST_THINKING_TOKENS = 1024;

/** How much output a request asks for. */
export interface OutputLimit {
  /** Undefined when it sets no limit. */
  tokens: number | undefined;
  /** How many replies it asks for at once. */
  replies: number;
  /** The lowest limit that the provider would take. */
  least?: number;
  /** The request with another limit. */
  loweredTo(tokens: number): Fields;
}

export function outputLimitOf(format: Format, provider: Provider, body: Fields): OutputLimit {
  switch (format) {
    case "messages":
      return ofMessages(body);
    case "chat": {
      const names = ["max_completion_tokens", "max_tokens"];
      return { ...inFields(body, provider === "openai" ? names : names.toReversed()), replies: count(body.n) || 1 };
    }
    case "responses":
      return inFields(body, ["max_output_tokens"]);
    case "gemini": {
      const name = body.generation_config ? "generation_config" : "generationConfig";
      const config = fields(body[name]);
      const { tokens, loweredTo } = inFields(config, ["maxOutputTokens", "max_output_tokens"]);
      const replies = count(config.candidateCount ?? config.candidate_count) || 1;
      return { tokens, replies, loweredTo: (limit) => ({ ...body, [name]: loweredTo(limit) }) };
    }
  }
}

/** The first name is the one to use where the request has none of them. */
function inFields(holder: Fields, names: string[]): OutputLimit {
  const present = names.filter((name) => (holder[name] ?? undefined) !== undefined);
  const limits = present.map((name) => count(holder[name]));
  const written = present.length > 0 ? present : names.slice(0, 1);
  return {
    tokens: limits.length > 0 && !limits.includes(0) ? Math.max(...limits) : undefined,
    replies: 1,
    loweredTo: (tokens) => ({ ...holder, ...Object.fromEntries(written.map((name) => [name, tokens])) }),
  };
}

function ofMessages(body: Fields): OutputLimit {
  const limit = inFields(body, ["max_tokens"]);
  const thinking = fields(body.thinking);
  const budget = count(thinking.budget_tokens);
  if (budget === 0) return limit;
  return {
    ...limit,
    least: LEAST_THINKING_TOKENS + 1,
    loweredTo: (tokens) => ({
      ...limit.loweredTo(tokens),
      thinking: { ...thinking, budget_tokens: Math.min(budget, tokens - 1) },
    }),
  };
}
