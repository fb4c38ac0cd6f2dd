import { MAX_FORGE_EVENT_BYTES, MAX_WEBHOOK_BYTES } from "@/server/automation/triggers/limits";
import { receiveForgeEvent } from "@/server/automation/triggers/receive-forge";
import { receiveWebhook } from "@/server/automation/triggers/receive-webhook";
import { crashPoint } from "@/server/machine/crash-points";
import { forgeHookPath } from "@/server/project/forges";
import { HOOKS_PREFIX } from "@/server/run/firings";
import type { Exchange, Site } from "./exchange";
import { readBytes, sendJson } from "./respond";

/** A webhook for a trigger, or a forge's event. Its signature stands in for a token. */
export async function serveHook({ settings, journal }: Site, { url, request, response }: Exchange): Promise<void> {
  const [receive, prefix, limit] = url.pathname.startsWith(forgeHookPath(""))
    ? [receiveForgeEvent, forgeHookPath(""), MAX_FORGE_EVENT_BYTES]
    : [receiveWebhook, HOOKS_PREFIX, MAX_WEBHOOK_BYTES];
  const id = url.pathname.slice(prefix.length);
  const headers = Object.fromEntries(Object.entries(request.headers).map(([name, value]) => [name, String(value)]));
  const received = await receive(settings, journal.database, id, { headers, body: await readBytes(request, limit) });
  crashPoint("firing.before_answer");
  sendJson(response, received.firings.some(({ isNew }) => isNew) ? 202 : 200, received);
}
