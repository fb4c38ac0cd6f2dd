import { setMaxListeners } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import { proxiedEndpoint } from "@/server/models/access";
import { isOnPlan, withPlan } from "@/server/models/chatgpt/plan";
import { planToken } from "@/server/models/chatgpt/session";
import { idleSecondsOf } from "@/server/models/idle-limit";
import { splitId } from "@/server/models/providers";
import type { RunState } from "@/server/run/state";
import type { Desk } from "../outside/desk";
import type { Route } from "../outside/route";
import { forward, type Passage } from "./forward";
import { generate, type Booth } from "./generate";
import { InputGauge } from "./input-gauge";
import { text } from "./json";
import { Meter } from "./meter";
import { APIS, operationOf, type Api, type Operation } from "./operations";
import { Refusal, sendRefusal } from "./refusal";
import { readRequestBody } from "./request-body";
import { providerBehind } from "./upstream";
import { wayAround } from "./ways-around";

const MAX_OPEN_REQUESTS = 32;
const MAX_RECORDED_REFUSALS = 20;
const PATH_CHARACTERS = 100;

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

/** The model proxy for one process of an agent: a route for each API. */
export function proxyRoutes(desk: Desk): [string, Route][] {
  const booth = { desk, meter: new Meter(desk), gauge: new InputGauge() };
  const recorded = new Set(desk.run.proxy.refusals);
  let open = 0;

  async function serve(api: Api, request: IncomingMessage, response: ServerResponse): Promise<void> {
    const ended = new AbortController();
    const end = (): void => ended.abort();
    response.once("close", end);
    desk.dismissed.addEventListener("abort", end, { signal: ended.signal });
    if (desk.dismissed.aborted) end();
    try {
      if (++open > MAX_OPEN_REQUESTS) throw new Refusal("busy", `${MAX_OPEN_REQUESTS} requests are already open.`);
      await pass(booth, api, request, response, ended.signal);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const isNews =
        isWorthRecording(error, request) && !recorded.has(error.message) && recorded.size < MAX_RECORDED_REFUSALS;
      if (isNews) {
        recorded.add(error.message);
        desk.note({ type: "proxy.refused", reason: error.message });
      }
      sendRefusal(response, api, error);
    } finally {
      open -= 1;
    }
  }
  setMaxListeners(0, desk.dismissed);
  return APIS.map((api) => [api, (request, response) => desk.during(serve(api, request, response))]);
}

/** Not what the journal says in another way, nor a client's probe of what the server has. */
function isWorthRecording({ kind }: Refusal, { method }: IncomingMessage): boolean {
  return kind === "refused" || kind === "too_large" || (kind === "not_found" && method !== "GET" && method !== "HEAD");
}

async function pass(
  booth: Booth,
  api: Api,
  request: IncomingMessage,
  response: ServerResponse,
  signal: AbortSignal,
): Promise<void> {
  const { method = "", url = "" } = request;
  const operation = operationOf(api, method, url);
  if (!operation) {
    const asked = `${method} ${oneLine(url.split("?")[0] ?? "", PATH_CHARACTERS)}`;
    throw new Refusal("not_found", `${asked} is not forwarded: only generation, token counts and lists of models are.`);
  }
  const { format } = operation;
  const body = format && (await readRequestBody(request));
  const model = body ? (operation.model ?? text(body.json.model)) : "any";
  const problem = format && body && wayAround(format, model, body.json);
  if (problem) throw new Refusal("refused", problem);

  const { endpoint, onPlan } = await endpointFor(booth.desk, api, operation, model);
  const idleSeconds = idleSecondsOf(booth.desk.supplies.settings);
  const passage = { request, response, operation, endpoint, onPlan, idleSeconds, signal };
  if (format && body && operation.generates) return generate(booth, passage, format, body);
  (await forward(passage, body?.bytes)).finish();
}

async function endpointFor(
  desk: Desk,
  api: Api,
  { generates }: Operation,
  model: string,
): Promise<Pick<Passage, "endpoint" | "onPlan">> {
  const { settings } = desk.supplies;
  const id = `${providerBehind(api, desk.run.model?.id)}/${model}`;
  let isWellNamed = false;
  try {
    splitId(id);
    isWellNamed = true;
    const usable = api === "openai" ? withPlan(settings, desk.run.author) : settings;
    const endpoint = proxiedEndpoint(id, usable, generates ? id : `The ${api} API`);
    if (!isOnPlan(endpoint)) return { endpoint, onPlan: false };
    return { endpoint: { ...endpoint, key: await planToken(settings) }, onPlan: true };
  } catch (error) {
    if (!(error instanceof BelayError)) throw error;
    if (!isWellNamed) throw new Refusal("refused", error.message);
    if (error.kind === "setup") throw new Refusal("unreachable", error.message);
    // Some agents ask every provider for its models, to see which they can use.
    if (generates && !desk.run.stop) {
      desk.note({ type: "agent.failed", stop: { reason: "model_error", detail: error.message } });
    }
    throw new Refusal("keyless", error.message);
  }
}
