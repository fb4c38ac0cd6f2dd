import type { Settings } from "@/server/machine/settings";
import { ratesAt, USEFUL_REPLY_TOKENS } from "@/server/models/allowance";
import { usualOutputLimit } from "@/server/models/output-limit";
import { operatorOutputLimit, type Price } from "@/server/models/prices";
import type { Endpoint } from "@/server/models/providers";
import type { Fields } from "./json";
import type { Bid } from "./meter";
import type { OutputLimit } from "./output-limit";

/** What a request with no output limit is taken to allow. */
const LONGEST_REPLY_TOKENS = 128_000;

interface Asked {
  endpoint: Endpoint;
  price: Price;
  inputTokens: number;
  limit: OutputLimit;
  /** The operation takes no output limit. */
  isFixed: boolean;
  /** A ChatGPT plan takes none either, and its replies can be of any length. */
  onPlan: boolean;
}

export function quoteOf(
  { endpoint, price, inputTokens, limit, isFixed, onPlan }: Asked,
  settings: Settings,
): Bid["quote"] {
  const operators = operatorOutputLimit(endpoint, settings);
  // Servers refuse a limit above the model's own.
  const mostTokens = limit.tokens ?? operators ?? usualOutputLimit(endpoint);
  const untouchedTokens = isFixed ? mostTokens : (limit.tokens ?? operators ?? LONGEST_REPLY_TOKENS);
  const { inputUsd, usdPerOutputToken: single } = ratesAt(price, inputTokens, mostTokens);
  const usdPerOutputToken = single * limit.replies;
  return {
    model: endpoint.id,
    inputTokens,
    preambleTokens: 0,
    inputUsd,
    usdPerOutputToken,
    leastTokens: isFixed || onPlan ? Infinity : Math.min(mostTokens, limit.least ?? USEFUL_REPLY_TOKENS),
    mostTokens,
    untouchedUsd: inputUsd + untouchedTokens * usdPerOutputToken,
  };
}

/** The dearest price that a Messages request can come to. Any of its cache writes may be the kind that lasts an hour. */
export function dearestPrice(price: Price, body: Fields): Price {
  if (!JSON.stringify(body).includes('"ttl":"1h"')) return price;
  return (tokens) => price({ ...tokens, hourWriteTokens: tokens.cacheWriteTokens });
}
