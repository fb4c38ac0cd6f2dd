import { HOUR_MS } from "@/server/base/durations";
import { BelayError } from "@/server/base/errors";
import { newId } from "@/server/base/ids";
import { oneLine } from "@/server/base/visible";
import { audited } from "@/server/database/audit";
import type { Database } from "@/server/database/connect";
import type { Prisma, WebhookEndpoint } from "@/server/database/generated/client";
import type { Settings } from "@/server/machine/settings";
import type { Actor } from "@/server/run/records";
import { defaultEventsOf, WEBHOOK_EVENTS, type EndpointKind, type WebhookEvent } from "@/server/run/webhook-events";
import {
  addressOf,
  newDestination,
  newSigningSecret,
  openDestination,
  sealDestination,
  type Destination,
  type WrittenDestination,
} from "./destination";
import { MAX_ENDPOINTS } from "./limits";

/** Where one organisation's endpoints are, and who is asking. */
export interface EndpointStore {
  settings: Settings;
  database: Database;
  organisationId: string;
  actor: Actor;
}

export interface WrittenEndpoint extends WrittenDestination {
  name?: string | undefined;
  events?: WebhookEvent[] | undefined;
  /** Null stands for every project. */
  projectId?: string | null | undefined;
}

export async function findEndpoint(
  { database, organisationId }: EndpointStore,
  id: string,
  tx: Prisma.TransactionClient = database.prisma,
): Promise<WebhookEndpoint> {
  const endpoint = await tx.webhookEndpoint.findFirst({ where: { id, organisationId } });
  if (endpoint) return endpoint;
  throw new BelayError("not_found", `There is no endpoint "${oneLine(id)}". "belay webhook list" lists them.`);
}

/** Only a `webhook` has a secret. This is the one time that it is given out. */
export async function createEndpoint(
  { settings, database, organisationId, actor }: EndpointStore,
  kind: EndpointKind,
  written: WrittenEndpoint,
): Promise<{ endpoint: WebhookEndpoint; secret: string | null }> {
  const destination = await newDestination(settings, kind, written);
  const owner = { id: newId("whk"), organisationId };
  const address = addressOf(destination);
  const data = {
    ...owner,
    kind,
    address,
    name: oneLine(written.name ?? ("url" in destination ? new URL(destination.url).host : address), 100),
    projectId: written.projectId,
    events: eventsText(written.events ?? defaultEventsOf(kind)),
    sealed: await sealDestination(settings, owner, destination),
    createdBy: actor.name,
  };
  const endpoint = await audited(database, { target: owner.id, kind, address }, async (tx) => {
    await tx.$executeRaw`SELECT 1 FROM organisations WHERE id = ${organisationId} FOR NO KEY UPDATE`;
    if ((await tx.webhookEndpoint.count({ where: { organisationId } })) >= MAX_ENDPOINTS) {
      throw new BelayError("conflict", `An organisation can have ${MAX_ENDPOINTS} endpoints. Remove one first.`);
    }
    return tx.webhookEndpoint.create({ data });
  });
  return { endpoint, secret: destination.kind === "webhook" ? destination.secret : null };
}

/** What is left out stays. A new URL keeps the secret. */
export async function updateEndpoint(
  store: EndpointStore,
  id: string,
  { name, events, projectId, enabled, url, recipients }: WrittenEndpoint & { enabled?: boolean | undefined },
): Promise<WebhookEndpoint> {
  const { settings, actor } = store;
  const { kind } = await findEndpoint(store, id);
  const isMoved = url !== undefined || recipients !== undefined;
  const next = isMoved ? await newDestination(settings, kind as EndpointKind, { url, recipients }) : undefined;
  const address = next && addressOf(next);
  return change(store, id, { address, enabled }, async (endpoint) => ({
    name: name && oneLine(name),
    events: events && eventsText(events),
    projectId,
    disabledBecause: enabled === false ? `${oneLine(actor.name)} turned it off.` : enabled && null,
    address,
    sealed: next && (await sealDestination(settings, endpoint, await withSecretOf(settings, endpoint, next))),
  }));
}

/** Messages carry both signatures for `overlapHours`, so that a receiver can change over with none refused. */
export async function rotateSecret(
  store: EndpointStore,
  id: string,
  overlapHours: number,
): Promise<{ endpoint: WebhookEndpoint; secret: string }> {
  const secret = newSigningSecret();
  const endpoint = await change(store, id, { overlapHours }, async (row) => {
    const present = await openDestination(store.settings, row);
    if (present.kind !== "webhook") {
      throw new BelayError("conflict", `${id} sends ${present.kind} notices, which are not signed. It has no secret.`);
    }
    const oldSecret = overlapHours > 0 ? present.secret : undefined;
    return {
      sealed: await sealDestination(store.settings, row, { ...present, secret, oldSecret }),
      oldSecretUntil: oldSecret ? new Date(Date.now() + overlapHours * HOUR_MS) : null,
    };
  });
  return { endpoint, secret };
}

export function removeEndpoint(store: EndpointStore, id: string): Promise<void> {
  return audited(store.database, { target: id }, async (tx) => {
    await findEndpoint(store, id, tx);
    // In the order in which the end of an attempt locks them.
    await tx.webhookDelivery.deleteMany({ where: { endpointId: id } });
    await tx.webhookEndpoint.deleteMany({ where: { id } });
  });
}

/** Under the row's lock, so that a rotation and a new URL at the same moment both count. */
function change(
  store: EndpointStore,
  id: string,
  facts: Record<string, string | number | boolean | undefined>,
  changesTo: (endpoint: WebhookEndpoint) => Promise<Prisma.WebhookEndpointUpdateInput>,
): Promise<WebhookEndpoint> {
  return audited(store.database, { target: id, ...facts }, async (tx) => {
    await tx.$executeRaw`SELECT 1 FROM webhook_endpoints WHERE id = ${id} AND organisation_id = ${store.organisationId} FOR UPDATE`;
    return tx.webhookEndpoint.update({ where: { id }, data: await changesTo(await findEndpoint(store, id, tx)) });
  });
}

async function withSecretOf(settings: Settings, endpoint: WebhookEndpoint, next: Destination): Promise<Destination> {
  if (next.kind !== "webhook") return next;
  const present = await openDestination(settings, endpoint);
  return present.kind === "webhook" ? { ...present, url: next.url } : next;
}

function eventsText(events: WebhookEvent[]): string {
  return JSON.stringify(WEBHOOK_EVENTS.filter((event) => events.includes(event)));
}
