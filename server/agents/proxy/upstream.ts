import type { IncomingHttpHeaders } from "node:http";
import { splitId, type Endpoint, type Provider } from "@/server/models/providers";
import type { Api } from "./operations";
import { Refusal } from "./refusal";

/** Nothing that carries a credential, or that picks another account, project or part of the reply. */
const PASSED_HEADERS =
  /^(accept|user-agent|anthropic-(version|beta)|openai-beta|x-stainless-.+|x-app|x-goog-api-client|originator|session[_-]id|x-codex-.+)$/;

/** A contract that names a model opens its provider's key and no other. Throws a `Refusal`. */
export function providerBehind(api: Api, contractModel: string | undefined): Provider {
  const named = contractModel === undefined ? api : splitId(contractModel).provider;
  // Such servers speak OpenAI's formats, and many Anthropic's too.
  if (named === api || (named === "compatible" && api !== "google")) return named;
  throw new Refusal("refused", `The contract names ${contractModel}, so the ${api} API is closed to this run.`);
}

export function upstreamHeaders({ provider, key }: Endpoint, sent: IncomingHttpHeaders): Record<string, string> {
  const passed = Object.entries(sent).filter(([name]) => PASSED_HEADERS.test(name));
  const headers = Object.fromEntries(passed.map(([name, value]) => [name, String(value)]));
  headers["content-type"] = "application/json";
  if (key === undefined) return headers;
  if (provider === "anthropic") return { ...headers, "x-api-key": key };
  return provider === "google" ? { ...headers, "x-goog-api-key": key } : { ...headers, authorization: `Bearer ${key}` };
}
