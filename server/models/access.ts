import { BelayError } from "@/server/base/errors";
import { agentKindOf, presetOf, type AcpPreset, type Agent } from "@/server/contract/agent";
import type { Settings } from "@/server/machine/settings";
import type { Actor } from "@/server/run/records";
import { withPlan } from "./chatgpt/plan";
import { configuredProviders, findEndpoint, keyVariableOf, splitId, type Endpoint, type Provider } from "./providers";

type Vendor = Exclude<Provider, "compatible">;

const NEED_NO_KEY =
  'With a subscription, run the agent yourself and use "agent.remote" or "belay attest", which need no key.';

/** docs/proxy.md names the source of each stance. */
const SUBSCRIPTIONS: Record<Vendor, { isToken(key: string): boolean; stance: string }> = {
  anthropic: {
    isToken: (key) => /^sk-ant-o[ar]t/.test(key),
    stance: "Anthropic's terms do not let another product send requests with a Claude subscription.",
  },
  openai: {
    isToken: (key) =>
      key.startsWith("eyJ") && Buffer.from(key.split(".")[1] ?? "", "base64url").includes("api.openai.com/auth"),
    stance: 'For runs that you start from your own command line, "belay chatgpt login" lets Belay use a ChatGPT plan.',
  },
  google: {
    isToken: (key) => /^(ya29\.|1\/\/)/.test(key),
    stance: "Google's terms do not let other software use Gemini CLI's sign-in.",
  },
};

/** The providers that a preset can speak to, with its own first. */
const SPOKEN_BY: Record<AcpPreset, [Vendor, ...Provider[]]> = {
  "claude-code": ["anthropic", "compatible"],
  codex: ["openai", "compatible"],
  gemini: ["google"],
  opencode: ["anthropic", "openai", "google", "compatible"],
};

/** Where the proxy sends an outside agent's requests. `wanted` names the need in a refusal. */
export function proxiedEndpoint(id: string, settings: Settings, wanted: string = id): Endpoint {
  const { provider } = splitId(id);
  if (provider === "compatible") return findEndpoint(id, settings);
  const { isToken, stance } = SUBSCRIPTIONS[provider];
  const variable = keyVariableOf(provider);
  const key = settings.env[variable]?.trim();
  if (key && !isToken(key)) return findEndpoint(id, settings);
  const problem = key
    ? `${variable} holds a subscription's token, not an API key.`
    : `${wanted} needs an API key. Set ${variable} where Belay's server and workers run.`;
  throw new BelayError("bad_input", `${problem} ${stance} ${NEED_NO_KEY}`);
}

/**
 * Refuses an agent in the sandbox that could reach no model. A program that names none may need none. Gives the
 * settings under which the agent's model is found.
 */
export function requireAccess(
  agent: Agent,
  model: string | undefined,
  given: Settings,
  author: Pick<Actor, "kind">,
): Settings {
  if (agentKindOf(agent) !== "acp" && agentKindOf(agent) !== "command") return given;
  const settings = withPlan(given, author);
  const preset = presetOf(agent);
  if (model !== undefined) {
    if (preset && !SPOKEN_BY[preset].includes(splitId(model).provider)) {
      const choices = SPOKEN_BY[preset].map((provider) => `${provider}/MODEL`).join(" or ");
      throw new BelayError("bad_input", `${preset} cannot use ${model}. Name ${choices}, or another agent.`);
    }
    proxiedEndpoint(model, settings);
  } else if (preset) {
    const configured = configuredProviders(settings);
    const usable = SPOKEN_BY[preset].find((provider) => provider !== "compatible" && configured.includes(provider));
    proxiedEndpoint(`${usable ?? SPOKEN_BY[preset][0]}/any`, settings, preset);
  }
  return settings;
}
