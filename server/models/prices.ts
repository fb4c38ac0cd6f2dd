import { z } from "zod";
import { BelayError } from "@/server/base/errors";
import type { Settings } from "@/server/machine/settings";
import type { Usage } from "@/server/run/values";
import type { ModelName } from "./providers";

export type Tokens = Omit<Usage, "estimated" | "usd"> & {
  /** Those of `cacheWriteTokens` that are kept for an hour, which costs more. */
  hourWriteTokens?: number;
};

/** The cost of one reply in US dollars. */
export type Price = (tokens: Tokens) => number | null;

const perMillion = z.number().nonnegative();
const ratesSchema = z.strictObject({
  input: perMillion,
  output: perMillion,
  cache_read: perMillion.optional(),
  cache_write: perMillion.optional(),
  max_output_tokens: z.int().positive().optional(),
});
type Rates = z.infer<typeof ratesSchema>;

/** The operator's price, else the list price. Undefined when there is neither. */
export async function findPrice(endpoint: ModelName, settings: Settings): Promise<Price | undefined> {
  const rates = operatorRates(settings)[endpoint.id];
  if (rates) return (tokens) => costAt(rates, tokens);
  // The same name costs different amounts on different servers.
  if (endpoint.provider === "compatible") return undefined;
  return listPrice(endpoint);
}

export function operatorOutputLimit({ id }: ModelName, settings: Settings): number | undefined {
  return operatorRates(settings)[id]?.max_output_tokens;
}

/** In tokens. Undefined where the list gives none, and for `compatible`, whose servers each set their own. */
export async function listWindow({ provider, name }: ModelName): Promise<number | undefined> {
  if (provider === "compatible") return undefined;
  const { calcPrice } = await import("@pydantic/genai-prices");
  return calcPrice({}, name.replace(/^models\//, ""), { providerId: provider })?.model.context_window;
}

function operatorRates(settings: Settings): Record<string, Rates> {
  const text = settings.env.BELAY_PRICES?.trim();
  if (!text) return {};
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    throw malformedPrices("is not JSON");
  }
  const parsed = z.record(z.string().regex(/^(anthropic|openai|google|compatible)\/./), ratesSchema).safeParse(json);
  if (parsed.success) return parsed.data;
  const model = parsed.error.issues[0]?.path[0];
  throw malformedPrices(model === undefined ? "is not an object" : `has a wrong entry for ${JSON.stringify(model)}`);
}

function malformedPrices(cause: string): BelayError {
  return new BelayError(
    "bad_input",
    `BELAY_PRICES ${cause}. Write it as {"compatible/MODEL": {"input": 1, "output": 2}}, in USD per million tokens; cache_read, cache_write and max_output_tokens are optional.`,
  );
}

function costAt(rates: Rates, tokens: Tokens): number {
  const uncached = tokens.inputTokens - tokens.cacheReadTokens - tokens.cacheWriteTokens;
  const microUsd =
    uncached * rates.input +
    tokens.cacheReadTokens * (rates.cache_read ?? rates.input) +
    tokens.cacheWriteTokens * (rates.cache_write ?? rates.input) +
    tokens.outputTokens * rates.output;
  return microUsd / 1e6;
}

async function listPrice({ provider, name }: ModelName): Promise<Price | undefined> {
  const { calcPrice } = await import("@pydantic/genai-prices");
  const price: Price = (tokens) => {
    const usage = {
      input_tokens: tokens.inputTokens,
      output_tokens: tokens.outputTokens,
      cache_read_tokens: tokens.cacheReadTokens,
      cache_write_tokens: tokens.cacheWriteTokens,
      ...(tokens.hourWriteTokens && { cache_write_1h_tokens: tokens.hourWriteTokens }),
    };
    return calcPrice(usage, name.replace(/^models\//, ""), { providerId: provider })?.total_price ?? null;
  };
  // The list also holds models with no rates, which it prices at 0.
  const sample = price({ inputTokens: 1, outputTokens: 1, cacheReadTokens: 0, cacheWriteTokens: 0 });
  return sample ? price : undefined;
}
