import type { Settings } from "@/server/machine/settings";
import { exchange } from "@/server/outbound/exchange";
import { askedWaitMs } from "../back-off";
import type { Letter, Outcome } from "./letter";

const MAX_REPLY_BYTES = 2048;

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

/** An error page often quotes the path that was asked for. */
function withoutSecretPart(url: string, text: string): string {
  const { pathname, search } = new URL(url);
  return [search, pathname].reduce((shown, part) => (part.length > 1 ? shown.replaceAll(part, "/…") : shown), text);
}
