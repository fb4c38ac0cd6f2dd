import { codeOf, messageOf } from "@/server/base/errors";
import { parseJson } from "@/server/base/json";
import { isPlaceholder } from "@/server/base/placeholder";
import type { ModelFailure } from "@/server/run/values";
import type { SeenResponse } from "./exchange";
import type { Endpoint } from "./providers";
import { retryAfterMs } from "./retry-after";

export const MAX_QUOTE_CHARACTERS = 300;

/** An error as the server reported it, in a status or inside a stream. */
interface Report {
  status: number | undefined;
  body: string;
  headers?: Headers;
}

const NO_CREDIT =
  /insufficient[_ ](quota|credit|balance|funds)|credit balance|billing_(error|hard_limit|not_active)|credits are depleted|specified API usage limits|subscription_sharing_usage_limit/i;
const BAD_KEY = /API_KEY_INVALID|API key (not valid|expired)|invalid_api_key|authentication_error|permission_error/i;
const NO_MODEL = /model_not_found|not_found_error|(unknown|invalid|not a valid|no such) model/i;
const TOO_LONG =
  /context[_ ](length|window|size|limit)|(prompt|input) is too long|input token count.{0,40}exceeds|maximum prompt length|request_too_large/i;
/** One request needs more tokens than the account gets in a minute, so no wait helps. */
const OVER_THE_RATE = /request too large for .{0,200}tokens per min/i;
/** Inside a stream an error has no status, and the SDKs make up a 500 for most. */
const REQUEST_AT_FAULT =
  /"(type|code)":\s*"(invalid_(request_error|prompt|\w*image\w*)|\w*image_\w+|\w+_policy|data_residency_mismatch)"/;

const NEVER_SENT =
  /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|UND_ERR_CONNECT_TIMEOUT)$|CERT|SIGNATURE|ERR_SSL_WRONG/;
/** A proxy gave up, and the model behind it may have gone on. */
const GATEWAY_TIMEOUTS = [504, 524];

/** Words of failures that the model or its caller brought about. The journal has no other mark of them. */
export const GREW_PAST = "grew past";
export const DID_NOT_WAIT = "did not wait for the reply";

/** False for a conversation that is too long, a reply that runs away and a caller that hangs up. */
export function isProviderFault({ kind, message }: ModelFailure): boolean {
  return kind !== "too_long" && !new RegExp(`^The (reply of \\S+ ${GREW_PAST}|agent ${DID_NOT_WAIT})`).test(message);
}

/** Why a request gave no reply. `error` is what the SDK threw or streamed. */
export function explainFailure(endpoint: Endpoint, response: SeenResponse | undefined, error: unknown): ModelFailure {
  if (!response) return unreachable(endpoint, error);
  if (response.status >= 300) return reported(endpoint, response);
  if (!isStream(response)) {
    const inBody = asRecord(asRecord(parseJson(response.body)).error);
    if (inBody.message) return reported(endpoint, { status: statusIn(inBody), body: response.body });
    const type = quote(endpoint, response.headers.get("content-type") ?? "no content type");
    return failure(
      "rejected",
      `${endpoint.baseUrl} answered with something other than a stream (${type}). Check that ${endpoint.urlVariable} names the API of a server that streams.`,
    );
  }
  const inStream = reportInStream(error);
  if (inStream) return reported(endpoint, REQUEST_AT_FAULT.test(inStream.body) ? asBadRequest(inStream) : inStream);
  const cause = quote(endpoint, messageOf(rootCause(error)));
  return failure("unavailable", `The reply of ${endpoint.id} broke off (${cause}). Try again.`);
}

/** False only when the provider refused the request, or never got it. */
export function mayBeBilled({ kind }: ModelFailure, response: SeenResponse | undefined, error: unknown): boolean {
  if (!response) return !NEVER_SENT.test(codeOf(rootCause(error)) ?? "");
  if (response.status >= 300) return GATEWAY_TIMEOUTS.includes(response.status);
  // Some servers refuse with a 200 and an error in the body.
  return isStream(response) || kind === "unavailable" || kind === "rejected";
}

export function failure(kind: ModelFailure["kind"], message: string): ModelFailure {
  return { kind, message, retryable: kind === "rate_limit" || kind === "unavailable" };
}

function unreachable(endpoint: Endpoint, error: unknown): ModelFailure {
  const { baseUrl, urlVariable } = endpoint;
  const root = rootCause(error);
  const cause = quote(endpoint, messageOf(root));
  if (/CERT|SIGNATURE|ERR_SSL_WRONG/.test(codeOf(root) ?? "")) {
    return failure(
      "rejected",
      `No secure connection to ${baseUrl} (${cause}). Check ${urlVariable}, or trust a private authority with NODE_EXTRA_CA_CERTS.`,
    );
  }
  return failure("unavailable", `Cannot reach ${baseUrl} (${cause}). Check that it is running, and ${urlVariable}.`);
}

function reported(endpoint: Endpoint, report: Report): ModelFailure {
  const { id, baseUrl, keyVariable, urlVariable } = endpoint;
  const { status = 0, body, headers } = report;
  const said = [status ? `HTTP ${status}` : "", quote(endpoint, serverMessage(body))].filter(Boolean).join(": ");
  const kind = kindOf(report);
  const messages: Record<ModelFailure["kind"], string> = {
    auth: endpoint.key
      ? `The key for ${id} was refused (${said}). Check ${keyVariable} and what it may use.`
      : `${id} needs a key (${said}). Set ${keyVariable}.`,
    no_credit: `The account for ${id} has no credit (${said}). Add credit, or put another key in ${keyVariable}.`,
    unknown_model: `${id} was not found at ${baseUrl} (${said}). Check the model's name, and ${urlVariable}.`,
    too_long: `The conversation is too long for ${id} (${said}). Split the task, or use a model with a larger context window.`,
    rate_limit: `${id} is rate limited (${said}). Try again later, or raise the account's limit.`,
    unavailable: `${id} is unavailable (${said}). Try again later.`,
    rejected:
      status < 400
        ? `${baseUrl} redirects (${said}). Set ${urlVariable} to the final address.`
        : `${id} rejected the request (${said}). Check that the model supports tools and streaming.`,
  };
  const result = failure(kind, messages[kind]);
  if (shouldRetry(report) === false) return { ...result, retryable: false };
  const wait = result.retryable ? retryAfterMs(headers, body, Date.now()) : undefined;
  return wait === undefined ? result : { ...result, retryAfterMs: wait };
}

/** The body comes first, because providers give one cause several statuses and one status several causes. */
function kindOf(report: Report): ModelFailure["kind"] {
  const { status, body } = report;
  if (status === 402 || NO_CREDIT.test(body)) return "no_credit";
  if (OVER_THE_RATE.test(body)) return "too_long";
  if (status === 429 || /rate_limit/.test(body)) return "rate_limit";
  if (status === 401 || BAD_KEY.test(body)) return "auth";
  if (status === 404 || NO_MODEL.test(body)) return "unknown_model";
  if (status === 403) return "auth";
  if (status === 413 || TOO_LONG.test(body)) return "too_long";
  const mayPass = status === undefined || status === 408 || status === 409 || status >= 500;
  return mayPass || shouldRetry(report) ? "unavailable" : "rejected";
}

/** Anthropic and OpenAI may say so outright, and their own clients obey. */
function shouldRetry({ headers }: Report): boolean | undefined {
  const said = headers?.get("x-should-retry");
  return said === "true" || said === "false" ? said === "true" : undefined;
}

/** Some servers stream under a wrong content type, so the body counts too. */
function isStream({ headers, body }: SeenResponse): boolean {
  return body === "" || /event-stream/i.test(headers.get("content-type") ?? "") || /^(data|event):/m.test(body);
}

/** SDKs pass on a server's error event as it came, or wrap it in an error that keeps the body. */
function reportInStream(error: unknown): Report | undefined {
  const fields = asRecord(error);
  if (typeof fields.responseBody === "string") return { status: statusIn(fields), body: fields.responseBody };
  if (error instanceof Error || typeof fields.message !== "string") return undefined;
  return { status: statusIn(fields), body: JSON.stringify(fields) };
}

function asBadRequest(report: Report): Report {
  return (report.status ?? 500) === 500 ? { ...report, status: 400 } : report;
}

function statusIn(fields: Record<string, unknown>): number | undefined {
  const status = Number(fields.statusCode ?? fields.code);
  return status >= 400 && status < 600 ? status : undefined;
}

function serverMessage(body: string): string {
  const json = asRecord([parseJson(body)].flat()[0]);
  const error = json.error ?? asRecord(json.response).error;
  const message = [asRecord(error).message, error, json.message, json.detail].find((text) => typeof text === "string");
  return message ?? body;
}

/** Text from outside, made safe for a one-line message. The key goes before the cut, which could otherwise split it. */
export function quote({ key }: Endpoint, text: string): string {
  const forms = key && !isPlaceholder(key) ? [key, JSON.stringify(key).slice(1, -1), encodeURIComponent(key)] : [];
  const redacted = [...new Set(forms)].reduce((rest, form) => rest.replaceAll(form, "***"), text);
  const line = redacted.replace(/[\s\p{C}]+/gu, " ").trim();
  if (line.length <= MAX_QUOTE_CHARACTERS) return line;
  return `${line.slice(0, MAX_QUOTE_CHARACTERS).replace(/\p{Surrogate}$/u, "")}…`;
}

export function rootCause(error: unknown): unknown {
  return error instanceof Error && error.cause instanceof Error ? rootCause(error.cause) : error;
}

function asRecord(value: unknown): Record<string, unknown> {
  return typeof value === "object" && value !== null ? (value as Record<string, unknown>) : {};
}
