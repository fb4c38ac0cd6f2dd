import { text } from "node:stream/consumers";
import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import type { DeliveryStatus, WebhookEvent } from "@/server/run/webhook-events";
import type { DeliveryAttempt, EndpointView } from "@/server/webhooks/views";
import { withConnection } from "../connect";
import { EXIT } from "../exit";
import { printJson, printResult, table, tell, type JsonOption } from "../output";
import type { ProjectOption } from "../project-option";
import { collect, show } from "./lists";
import { showSecret } from "./signing-secret";

interface Written extends JsonOption, ProjectOption {
  name?: string;
  events?: string;
}

export async function list({ json }: JsonOption): Promise<number> {
  const items = await withConnection(({ api }) => collect((page) => api.webhooks.list.query(page), Infinity));
  const header = ["ENDPOINT", "KIND", "STATE", "WAITING", "FAILED", "NAME", "ADDRESS"];
  return show(items, json, 'No endpoints yet. Add one with "belay webhook add URL".', header, rowOf);
}

export async function add(address: string, options: Written & { slack?: boolean }): Promise<number> {
  const { json, name, project, slack } = options;
  const destination = await destinationOf(address);
  const kind = slack ? "slack" : "url" in destination ? "webhook" : "email";
  const input = { kind, name, project, events: eventsOf(options), ...destination } as const;
  const added = await withConnection(({ api }) => api.webhooks.create.mutate(input));
  if (json) printJson(added);
  else {
    tell(`Added ${added.id}, for ${added.events.join(", ")}. "belay webhook ping ${added.id}" tests it.`);
    if (added.secret) showSecret(added.secret);
  }
  return EXIT.ok;
}

export async function edit(
  id: string,
  options: Written & { address?: string; allProjects?: boolean; on?: boolean; off?: boolean },
): Promise<number> {
  const { json, name, project, allProjects, address, on, off } = options;
  if ((on && off) || (allProjects && project !== undefined)) {
    throw new BelayError("bad_input", "Give only one of --on and --off, and of --project and --all-projects.");
  }
  const destination = address === undefined ? {} : await destinationOf(address);
  const changes = { name, events: eventsOf(options), project: allProjects ? null : project, enabled: off ? false : on };
  const edited = await withConnection(({ api }) => api.webhooks.update.mutate({ id, ...changes, ...destination }));
  return printResult(json, edited, table([rowOf(edited)]));
}

export async function ping(id: string, { json }: JsonOption): Promise<number> {
  const sent = await withConnection(({ api }) => api.webhooks.ping.mutate({ id }));
  const isTaken = sent.status === "delivered";
  printResult(json, sent, `${isTaken ? "Delivered" : "Not delivered"}: ${outcomeOf(sent.lastAttempt)}`);
  return isTaken ? EXIT.ok : EXIT.notVerified;
}

export async function rotate(id: string, { json, overlap }: JsonOption & { overlap: number }): Promise<number> {
  const rotated = await withConnection(({ api }) => api.webhooks.rotateSecret.mutate({ id, overlapHours: overlap }));
  if (json) printJson(rotated);
  else {
    const { oldSecretUntil, secret } = rotated;
    tell(oldSecretUntil ? `The old secret also signs until ${oldSecretUntil}.` : "The old secret signs no more.");
    showSecret(secret);
  }
  return EXIT.ok;
}

export async function deliveries(
  endpointId: string | undefined,
  { json, status, limit }: JsonOption & { status?: DeliveryStatus; limit: number },
): Promise<number> {
  const items = await withConnection(({ api }) =>
    collect((page) => api.deliveries.list.query({ ...page, endpointId, status }), limit),
  );
  const header = ["DELIVERY", "ENDPOINT", "TYPE", "STATE", "ATTEMPTS", "LAST ANSWER"];
  return show(items, json, "No deliveries.", header, (each) => [
    each.id,
    each.endpointId,
    each.type,
    each.status,
    String(each.attempts),
    oneLine(outcomeOf(each.lastAttempt), 80),
  ]);
}

export async function delivery(id: string, { json }: JsonOption): Promise<number> {
  const found = await withConnection(({ api }) => api.deliveries.get.query({ id }));
  const next = found.nextAttemptAt ? ` The next attempt is at ${found.nextAttemptAt}.` : "";
  const attempts = table(found.log.map((each) => [`#${each.number}`, each.startedAt, outcomeOf(each)]));
  const parts = [`${found.id} to ${found.endpointId}: ${found.status}.${next}`, JSON.stringify(found.message, null, 2)];
  return printResult(json, found, [...parts, attempts].filter(Boolean).join("\n\n"));
}

export function redeliver(id: string, { json }: JsonOption): Promise<number> {
  return withConnection(async ({ api, journal }) => {
    const isEndpoint = id.startsWith("whk_");
    const result = await (isEndpoint ? api.webhooks.redeliverFailed : api.deliveries.redeliver).mutate({ id });
    if (journal) tell('No server is running here. A worker sends it: start one with "belay up" if there is none.');
    return printResult(json, result, `Queued ${"queued" in result ? `${result.queued} again` : result.id}.`);
  });
}

export async function remove(id: string, { json }: JsonOption): Promise<number> {
  return printResult(json, await withConnection(({ api }) => api.webhooks.remove.mutate({ id })), `Removed ${id}.`);
}

/** Other users of a machine can read a command's arguments, and Slack's URL is a secret. */
async function destinationOf(given: string): Promise<{ url: string } | { recipients: string[] }> {
  const address = (given === "-" ? await text(process.stdin) : given).trim();
  return address.includes("@") && !address.includes("/") ? { recipients: listIn(address) } : { url: address };
}

function eventsOf({ events }: Written): WebhookEvent[] | undefined {
  return events === undefined ? undefined : (listIn(events) as WebhookEvent[]);
}

function listIn(written: string): string[] {
  return written.split(/[\s,]+/).filter(Boolean);
}

function rowOf({ id, kind, enabled, waiting, failed, name, address }: EndpointView): string[] {
  return [id, kind, enabled ? "on" : "off", String(waiting), String(failed), name, address];
}

function outcomeOf(attempt: DeliveryAttempt | null): string {
  if (!attempt) return "";
  const { ok, code, detail } = attempt;
  if (ok === null) return "no outcome was recorded";
  return code === null || detail?.startsWith(String(code)) ? (detail ?? "") : `${code} ${detail}`.trim();
}
