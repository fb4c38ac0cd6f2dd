import type { ServerResponse } from "node:http";
import { RateLimiterMemory } from "rate-limiter-flexible";
import { BelayError } from "@/server/base/errors";
import type { Settings } from "@/server/machine/settings";

/** For one minute. */
const LIMITS = {
  calls: { variable: "BELAY_RATE_CALLS", usual: 30_000, what: "calls" },
  posts: { variable: "BELAY_RATE_POSTS", usual: 3000, what: "POST calls" },
  signIns: { variable: "BELAY_RATE_SIGN_INS", usual: 20, what: "tries to sign in" },
  hooks: { variable: "BELAY_RATE_HOOKS", usual: 1200, what: "webhooks" },
} as const;

type Limit = keyof typeof LIMITS;

/** Counts `calls` against `who`, and refuses once they are over the limit. */
export type RateLimits = (limit: Limit, who: string, response: ServerResponse, calls?: number) => Promise<void>;

/** Each server counts by itself, in memory. */
export function rateLimitsOf(settings: Settings): RateLimits {
  const limiters = new Map(Object.entries(LIMITS).map(([name, limit]) => [name, limiterOf(settings, limit)]));
  return async (limit, who, response, calls = 1) => {
    const limiter = limiters.get(limit);
    const used = await limiter?.penalty(who, calls);
    if (!limiter || !used || used.consumedPoints <= limiter.points) return;
    const seconds = Math.max(1, Math.ceil(used.msBeforeNext / 1000));
    const { what, variable } = LIMITS[limit];
    response.setHeader("retry-after", seconds);
    throw new BelayError(
      "too_many",
      `That is more than ${limiter.points} ${what} in a minute. Try again in ${seconds} s, or have the operator raise ${variable}.`,
    );
  };
}

function limiterOf({ env }: Settings, { variable, usual }: (typeof LIMITS)[Limit]): RateLimiterMemory | undefined {
  const text = env[variable]?.trim().toLowerCase() || String(usual);
  if (text === "off") return undefined;
  if (/^[1-9]\d{0,8}$/.test(text)) return new RateLimiterMemory({ points: Number(text), duration: 60 });
  throw new BelayError("setup", `${variable} must be a whole number for one minute, such as ${usual}, or "off".`);
}
