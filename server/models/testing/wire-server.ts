import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";
import { encodeReply } from "./wire-replies";
import { inspectRequest } from "./wire-requests";
import type {
  ScriptedFault,
  ScriptedReply,
  ScriptedStatus,
  ScriptedTurn,
  SeenRequest,
  WireFormat,
} from "./wire-script";

export type { ScriptedTurn, SeenRequest, WireFormat };

export type WireScript =
  ScriptedTurn[] | ((request: SeenRequest, index: number) => ScriptedTurn | Promise<ScriptedTurn>);

export interface WireServer {
  url: string;
  /** Base URLs and dummy keys for all four providers. */
  env: Record<string, string>;
  /** The requests that reached the script. One that a real provider would refuse is refused and uses no turn. */
  requests: SeenRequest[];
  close(): Promise<void>;
}

const ROUTES: { format: WireFormat; path: RegExp; header: string; prefix: string }[] = [
  { format: "anthropic", path: /^\/v1\/messages(?:\?|$)/, header: "x-api-key", prefix: "" },
  { format: "openai", path: /^\/v1\/responses$/, header: "authorization", prefix: "Bearer " },
  { format: "compatible", path: /^\/v1\/chat\/completions$/, header: "authorization", prefix: "Bearer " },
  { format: "google", path: /^\/v1beta\/models\/(.+):streamGenerateContent/, header: "x-goog-api-key", prefix: "" },
];

/** A loopback server that speaks the four providers' streaming formats, and answers from a script. */
export async function startWireServer(script: WireScript): Promise<WireServer> {
  const requests: SeenRequest[] = [];
  const server = createServer((incoming, response) => {
    // A 400 is never retried, so a broken script shows at once.
    answer(incoming, response, script, requests).catch((error: unknown) => {
      if (response.headersSent) response.destroy();
      else sendStatus(response, refusal(400, "invalid_request_error", `The wire server failed: ${String(error)}`));
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    url,
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: keyOf("anthropic"),
      OPENAI_BASE_URL: `${url}/v1`,
      OPENAI_API_KEY: keyOf("openai"),
      GEMINI_BASE_URL: `${url}/v1beta`,
      GEMINI_API_KEY: keyOf("google"),
      BELAY_COMPATIBLE_BASE_URL: `${url}/v1`,
      BELAY_COMPATIBLE_API_KEY: keyOf("compatible"),
    },
    requests,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

function keyOf(format: WireFormat): string {
  return `dummy-${format}-key`;
}

async function answer(
  incoming: IncomingMessage,
  response: ServerResponse,
  script: WireScript,
  requests: SeenRequest[],
): Promise<void> {
  const text = await readText(incoming);
  const path = incoming.url ?? "";
  const route = ROUTES.find((candidate) => candidate.path.test(path));
  if (!route) return sendStatus(response, refusal(404, "not_found_error", `No route ${path}.`));

  const { format, header, prefix } = route;
  const key = incoming.headers[header];
  const keyless = format === "compatible" && key === undefined;
  if (!keyless && key !== prefix + keyOf(format)) {
    return sendStatus(response, refusal(401, "authentication_error", `Incorrect API key provided: ${key}.`));
  }

  const body = JSON.parse(text);
  const { toolResults, problem } = inspectRequest(format, body);
  if (problem) return sendStatus(response, refusal(400, "invalid_request_error", problem));

  const request: SeenRequest = { format, model: route.path.exec(path)?.[1] ?? body.model, body, text, toolResults };
  const index = requests.push(request) - 1;
  const turn = Array.isArray(script) ? script[index] : await script(request, index);
  if (!turn) throw new Error(`its script has no turn ${index + 1}.`);
  if ("status" in turn) sendStatus(response, turn);
  else sendStream(response, turn, request, index);
}

function refusal(status: number, type: string, message: string): ScriptedStatus {
  return { status, body: { type: "error", error: { type, message } } };
}

function sendStatus(response: ServerResponse, { status, body, headers }: ScriptedStatus): void {
  const content = body ?? refusal(status, "api_error", `Scripted status ${status}.`).body;
  response.setHeader("content-type", typeof content === "string" ? "text/plain" : "application/json");
  response.writeHead(status, headers).end(typeof content === "string" ? content : JSON.stringify(content));
}

function sendStream(
  response: ServerResponse,
  turn: ScriptedReply | ScriptedFault,
  { format, model, body }: SeenRequest,
  serial: number,
): void {
  const withholdsUsage = format === "compatible" && !body.stream_options?.include_usage;
  const events = encodeReply(format, withholdsUsage ? { ...turn, usage: null } : turn, { model, serial });
  response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();
  for (const event of events.content) response.write(event);
  switch ("fault" in turn ? turn.fault : undefined) {
    case "silence":
      break;
    case "reset":
      response.write(":\n\n", () => response.socket?.resetAndDestroy());
      break;
    case "early_end":
      response.end();
      break;
    case "error_event":
      response.end(events.error);
      break;
    case undefined:
      response.end(events.finish.join(""));
  }
}
