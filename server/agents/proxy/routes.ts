import type { IncomingMessage, ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";
import { Exchange } from "@/server/models/exchange";
import { idleSecondsOf } from "@/server/models/idle-limit";
import { splitId } from "@/server/models/providers";
import type { RunState } from "@/server/run/state";
import type { Desk } from "../outside/desk";
import { APIS, operationOf, type Api } from "./operations";
import { Refusal, sendRefusal } from "./refusal";
import { relay } from "./relay";
import { endpointOf, providerBehind, upstreamHeaders } from "./upstream";

type Route = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

/** The variables that each provider's own clients read. The run's token stands in for every key. */
export function proxyEnv({ model }: RunState, url: string, token: string): Record<string, string> {
  return {
    ANTHROPIC_BASE_URL: `${url}/anthropic`,
    ANTHROPIC_API_KEY: token,
    OPENAI_BASE_URL: `${url}/openai/v1`,
    OPENAI_API_KEY: token,
    GOOGLE_GEMINI_BASE_URL: `${url}/google`,
    GEMINI_API_KEY: token,
    ...(model && { BELAY_MODEL: splitId(model.id).name }),
  };
}

export function proxyRoutes(desk: Desk): [string, Route][] {
  return APIS.map((api) => [
    api,
    (request, response) =>
      desk.during(forward(desk, api, request, response)).catch((error: unknown) => {
        if (!(error instanceof Refusal)) throw error;
        sendRefusal(response, api, error);
      }),
  ]);
}

async function forward(desk: Desk, api: Api, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { settings } = desk.supplies;
  const operation = operationOf(api, request.method ?? "", request.url ?? "");
  if (!operation) throw new Refusal("not_found", "Only generation, token counts and lists of models are forwarded.");
  const endpoint = endpointOf(providerBehind(api, desk.run.model?.id), operation.model, settings);
  const body = operation.format && (await buffer(request));
  const exchange = new Exchange(idleSecondsOf(settings), desk.dismissed);
  response.once("close", exchange.close);
  try {
    const headers = upstreamHeaders(endpoint, request.headers);
    const from = await exchange.fetch(endpoint.baseUrl + operation.path, { method: operation.method, headers, body });
    await relay({ from, to: response, key: endpoint.key, signal: exchange.signal });
    response.end();
  } finally {
    exchange.close();
  }
}
