import { BelayError } from "@/server/base/errors";
import type { Settings } from "@/server/machine/settings";

const PROVIDERS = {
  anthropic: {
    keyVariable: "ANTHROPIC_API_KEY",
    urlVariable: "ANTHROPIC_BASE_URL",
    hostedUrl: "https://api.anthropic.com/v1",
  },
  openai: { keyVariable: "OPENAI_API_KEY", urlVariable: "OPENAI_BASE_URL", hostedUrl: "https://api.openai.com/v1" },
  google: {
    keyVariable: "GEMINI_API_KEY",
    urlVariable: "GEMINI_BASE_URL",
    hostedUrl: "https://generativelanguage.googleapis.com/v1beta",
  },
  compatible: {
    keyVariable: "BELAY_COMPATIBLE_API_KEY",
    urlVariable: "BELAY_COMPATIBLE_BASE_URL",
    hostedUrl: undefined,
  },
} as const;

export type Provider = keyof typeof PROVIDERS;

export interface ModelName {
  id: string;
  provider: Provider;
  name: string;
}

/** One model on one server, with the names of the settings that chose it, for messages. */
export interface Endpoint extends ModelName {
  baseUrl: string;
  key: string | undefined;
  keyVariable: string;
  urlVariable: string;
}

const WHERE = ". If a Belay server or worker is running, set it there and restart that.";

const MAX_MODEL_NAME_LENGTH = 256;

/** The providers that have what they need: a key, or for `compatible` a URL. */
export function configuredProviders(settings: Settings): string[] {
  return Object.entries(PROVIDERS)
    .filter(([, { hostedUrl, keyVariable, urlVariable }]) => setting(settings, hostedUrl ? keyVariable : urlVariable))
    .map(([provider]) => provider);
}

export function keyVariableOf(provider: Provider): string {
  return PROVIDERS[provider].keyVariable;
}

export function findEndpoint(id: string, settings: Settings): Endpoint {
  const { provider, name } = splitId(id);
  const { keyVariable, urlVariable, hostedUrl } = PROVIDERS[provider];

  const key = setting(settings, keyVariable);
  if (!key && hostedUrl) throw new BelayError("bad_input", `${id} needs an API key. Set ${keyVariable}${WHERE}`);
  if (key && !/^[ -~]+$/.test(key)) {
    throw new BelayError(
      "bad_input",
      `${keyVariable} holds a line break or a non-ASCII character. Copy the key again.`,
    );
  }

  const url = setting(settings, urlVariable) ?? hostedUrl;
  if (!url) {
    throw new BelayError(
      "bad_input",
      `${id} needs a server. Set ${urlVariable} to its URL, such as http://localhost:11434/v1${WHERE}`,
    );
  }
  return { id, provider, name, baseUrl: baseUrlOf(provider, url), key, keyVariable, urlVariable };
}

function setting(settings: Settings, variable: string): string | undefined {
  return settings.env[variable]?.trim() || undefined;
}

export function splitId(id: string): ModelName {
  const [provider = "", ...rest] = id.split("/");
  const name = rest.join("/");
  const shown = JSON.stringify(id.slice(0, MAX_MODEL_NAME_LENGTH));
  if (!isProvider(provider)) {
    throw new BelayError(
      "bad_input",
      `The model ${shown} names no known provider. Use anthropic/MODEL, openai/MODEL, google/MODEL, compatible/MODEL or replay/FILE.`,
    );
  }
  if (name.trim() === "") throw new BelayError("bad_input", `${shown} names no model. Write it as ${provider}/MODEL.`);
  // Gemini takes the name in the URL's path, where it must not lead the key to another route.
  const wellFormed = provider === "google" ? /^\w[\w.@-]*(\/\w[\w.@-]*)*$/ : /^\P{C}+$/u;
  if (name.length > MAX_MODEL_NAME_LENGTH || !wellFormed.test(name)) {
    throw new BelayError(
      "bad_input",
      `${shown} is not a model's name. Write it as the provider lists it, in at most ${MAX_MODEL_NAME_LENGTH} characters.`,
    );
  }
  return { id, provider, name };
}

function isProvider(name: string): name is Provider {
  return Object.hasOwn(PROVIDERS, name);
}

/** Errors never repeat the URL, which may hold a password or a key. */
function baseUrlOf(provider: Provider, text: string): string {
  const { urlVariable, keyVariable } = PROVIDERS[provider];
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new BelayError(
      "bad_input",
      `${urlVariable} is not a URL. Set it to one that starts with http:// or https://.`,
    );
  }
  if (url.username || url.password || url.search || url.hash) {
    throw new BelayError(
      "bad_input",
      `${urlVariable} holds a user name, password, query or fragment. Remove it; a key goes in ${keyVariable}.`,
    );
  }
  const base = url.origin + url.pathname.replace(/\/+$/, "");
  // Anthropic's and Google's own SDKs take the URL without its version, so operators write it both ways.
  if (provider === "anthropic" && !base.endsWith("/v1")) return `${base}/v1`;
  if (provider === "google" && !/\/v\d\w*(\/|$)/.test(url.pathname)) return `${base}/v1beta`;
  return base;
}
