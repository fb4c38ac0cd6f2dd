import type { Settings } from "@/server/machine/settings";
import type { Actor } from "@/server/run/records";
import type { ModelFailure } from "@/server/run/values";
import type { Endpoint } from "../providers";
import { readAccount } from "./account";

/** Stands where a key is asked for, until a request needs the token itself. */
const STAND_IN = "chatgpt-plan";

/** A plan is one person's, so it opens OpenAI's models only to the operator's own runs, and only where no key does. */
export function withPlan(settings: Settings, author: Pick<Actor, "kind">): Settings {
  const { env } = settings;
  if (author.kind !== "operator" || env.OPENAI_API_KEY?.trim() || !readAccount(settings)?.tokens) return settings;
  return { ...settings, env: { ...env, OPENAI_API_KEY: STAND_IN } };
}

export function isOnPlan({ provider, key }: Endpoint): boolean {
  return provider === "openai" && key === STAND_IN;
}

/** With the advice for a plan in place of that for a key. */
export function planFailure(failure: ModelFailure): ModelFailure {
  const messages: Partial<Record<ModelFailure["kind"], string>> = {
    auth: 'OpenAI does not let the ChatGPT sign-in use this model. Run "belay chatgpt login", or name another model.',
    no_credit: "Belay has used its share of the ChatGPT plan. Wait, raise the share in ChatGPT, or set OPENAI_API_KEY.",
  };
  return { ...failure, message: messages[failure.kind] ?? failure.message };
}
