import { unescape } from "node:querystring";
import type { Settings } from "@/server/machine/settings";
import { exchange } from "@/server/outbound/exchange";
import { askedWaitMs } from "../back-off";
import type { Letter, Outcome } from "./letter";

const MAX_REPLY_BYTES = 2048;
/** A shorter part of a URL is a word such as "hooks", and hiding those would garble the answer. */
const MIN_SECRET_CHARACTERS = 8;

/** One POST of JSON, through the guard on outbound addresses. */
export async function post(
  settings: Settings,
  { requireInTime, timeoutMs, stop }: Letter,
  { url, body, headers }: { url: string; body: string; headers?: Record<string, string> },
): Promise<Outcome> {
  const request = {
    url,
    method: "POST",
    headers: { "content-type": "application/json", ...headers },
    body,
    timeoutMs,
    maxBytes: MAX_REPLY_BYTES,
    beforeSend: async () => requireInTime(),
    signal: stop,
  };
  const result = await exchange(request, settings);
  if (result.kind !== "reply") {
    return { kind: result.lasting ? "refused" : "retry", detail: `No answer: ${result.problem}.` };
  }
  const { status: code, headers: answered, body: bytes } = result.reply;
  const detail = withoutSecretPart(url, new TextDecoder().decode(bytes));
  if (code >= 200 && code < 300) return { kind: "delivered", code, detail };
  if (code === 410) return { kind: "gone", code, detail };
  if (code < 400)
    return { kind: "retry", code, detail: "A redirect is not followed. Give the endpoint its final URL." };
  return { kind: "retry", code, detail, askedMs: askedWaitMs(answered["retry-after"]) };
}

/** An error page often quotes the path that was asked for: whole, or escaped, decoded and taken apart. */
function withoutSecretPart(url: string, text: string): string {
  const { pathname, search, searchParams } = new URL(url);
  const parts = (pathname + search)
    .split(/[/?&=]/)
    .flatMap((part) => [part, unescape(part)])
    .concat(...searchParams.values())
    .filter(({ length }) => length >= MIN_SECRET_CHARACTERS)
    .toSorted((one, other) => other.length - one.length);
  const wholes = [search, pathname].filter(({ length }) => length > 1);
  const withoutWholes = wholes.reduce((shown, whole) => shown.replaceAll(whole, "/…"), text);
  return parts.reduce((shown, part) => shown.replaceAll(part, "…"), withoutWholes);
}
