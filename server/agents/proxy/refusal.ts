import type { ServerResponse } from "node:http";
import type { Api } from "./operations";

/** Every provider's clients give up at a 400, while some try again after a 402 or a 403. */
const KINDS = {
  refused: { status: 400, anthropic: "invalid_request_error", openai: "refused_by_belay", google: "INVALID_ARGUMENT" },
  spent: { status: 400, anthropic: "billing_error", openai: "insufficient_quota", google: "FAILED_PRECONDITION" },
  keyless: { status: 400, anthropic: "invalid_request_error", openai: "no_api_key", google: "FAILED_PRECONDITION" },
  not_found: { status: 404, anthropic: "not_found_error", openai: "unknown_url", google: "NOT_FOUND" },
  too_large: { status: 413, anthropic: "request_too_large", openai: "request_too_large", google: "INVALID_ARGUMENT" },
  busy: { status: 429, anthropic: "rate_limit_error", openai: "rate_limit_exceeded", google: "RESOURCE_EXHAUSTED" },
  unreachable: { status: 502, anthropic: "api_error", openai: "server_error", google: "UNAVAILABLE" },
} as const;

/** The proxy's own answer to a request. */
export class Refusal extends Error {
  readonly kind: keyof typeof KINDS;

  constructor(kind: keyof typeof KINDS, message: string) {
    super(message);
    this.kind = kind;
  }
}

/** Answers in the provider's own format, so that the agent shows the message. */
export function sendRefusal(response: ServerResponse, api: Api, refusal: Refusal): void {
  const { status, [api]: code } = KINDS[refusal.kind];
  const message = `Belay: ${refusal.message}`;
  const bodies = {
    anthropic: { type: "error", error: { type: code, message } },
    openai: { error: { message, type: code, param: null, code } },
    google: { error: { code: status, message, status: code } },
  };
  const headers = { "content-type": "application/json", "x-should-retry": String(status >= 429) };
  response.writeHead(status, headers).end(JSON.stringify(bodies[api]));
}
