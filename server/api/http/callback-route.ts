import type { IncomingMessage, ServerResponse } from "node:http";
import { receiveCallback, type CallbackAnswer } from "@/server/engine/callback";
import type { Journal } from "@/server/journal/journal";
import type { Settings } from "@/server/machine/settings";
import { readBody, sendJson } from "./respond";

export const CALLBACK_PREFIX = "/api/callbacks/";
const MAX_BODY_BYTES = 256 * 1024;

const STATUSES: Record<CallbackAnswer["kind"], number> = {
  taken: 200,
  open: 202,
  refused: 401,
  early: 409,
  unbound: 422,
};

/** A service's word on an effect. Its signature stands in for a token. */
export async function serveCallback(
  { settings, journal }: { settings: Settings; journal: Journal },
  pathname: string,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  if (request.method !== "POST") {
    return sendJson(response.setHeader("allow", "POST"), 405, { message: "Send a callback with POST." });
  }
  const headers = Object.fromEntries(Object.entries(request.headers).map(([name, value]) => [name, String(value)]));
  const body = await readBody(request, MAX_BODY_BYTES);
  const effectId = pathname.slice(CALLBACK_PREFIX.length);
  const { kind, message } = await receiveCallback(settings, journal, effectId, { headers, body });
  sendJson(response, STATUSES[kind], { message });
}
