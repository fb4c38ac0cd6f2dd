import { randomBytes } from "node:crypto";
import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import { audited } from "@/server/database/audit";
import type { Prisma, WebhookAttempt, WebhookDelivery, WebhookEndpoint } from "@/server/database/generated/client";
import { CHANNELS } from "@/server/journal/presence";
import type { WebhookMessage } from "@/server/run/webhook-events";
import { claimUntried } from "./claims";
import { findEndpoint, type EndpointStore } from "./endpoints";
import { CLAIM_MS, MAX_ATTEMPTS_SHOWN } from "./limits";

export type LoggedDelivery = WebhookDelivery & { log: WebhookAttempt[] };

export async function findDelivery({ database, organisationId }: EndpointStore, id: string): Promise<LoggedDelivery> {
  const log = { orderBy: { number: "desc" }, take: MAX_ATTEMPTS_SHOWN } as const;
  const delivery = await database.prisma.webhookDelivery.findFirst({ where: { id, organisationId }, include: { log } });
  if (delivery) return delivery;
  throw new BelayError("not_found", `There is no delivery "${oneLine(id)}". "belay webhook deliveries" lists them.`);
}

/** Sends a test message once, from this process, so that whoever asks learns at once what came of it. */
export async function ping(store: EndpointStore, endpointId: string): Promise<LoggedDelivery> {
  const { settings, database, organisationId, actor } = store;
  await findEndpoint(store, endpointId);
  const id = `msg_${randomBytes(12).toString("hex")}`;
  const message: WebhookMessage = {
    type: "ping",
    timestamp: new Date().toISOString(),
    data: { endpointId, by: oneLine(actor.name) },
  };
  // Should this process die, a worker takes it up.
  const dueAt = new Date(Date.now() + CLAIM_MS);
  const data = { id, organisationId, endpointId, type: message.type, message: JSON.stringify(message), dueAt };
  await audited(database, { target: endpointId }, (tx) => tx.webhookDelivery.create({ data }));
  const { attempt } = await import("./attempt");
  const claim = await claimUntried(database.pool, id);
  if (claim) await attempt(settings, database, claim, new AbortController().signal);
  return findDelivery(store, id);
}

/** Queues a delivery again, with the same id and a new round of retries. */
export async function redeliver(store: EndpointStore, id: string): Promise<LoggedDelivery> {
  const endpoint = await findEndpoint(store, (await findDelivery(store, id)).endpointId);
  await audited(store.database, { target: id }, async (tx) => {
    if ((await requeue(tx, endpoint, { id, status: { not: "sending" } })) > 0) return;
    throw new BelayError("conflict", `${id} is being sent now. Try again once that attempt has ended.`);
  });
  return findDelivery(store, id);
}

/** Gives how many were queued. */
export async function redeliverFailed(store: EndpointStore, endpointId: string): Promise<number> {
  const endpoint = await findEndpoint(store, endpointId);
  return audited(
    store.database,
    (queued) => ({ target: endpointId, queued }),
    (tx) => requeue(tx, endpoint, { status: "failed", type: { not: "ping" } }),
  );
}

async function requeue(
  tx: Prisma.TransactionClient,
  { id: endpointId, disabledBecause }: WebhookEndpoint,
  where: Prisma.WebhookDeliveryWhereInput,
): Promise<number> {
  if (disabledBecause !== null) {
    throw new BelayError("conflict", `${endpointId} is off, so nothing is sent to it. Turn it on first.`);
  }
  const data = { status: "pending", failures: 0, dueAt: new Date() };
  const { count } = await tx.webhookDelivery.updateMany({ where: { ...where, endpointId }, data });
  await tx.$executeRaw`SELECT pg_notify(${CHANNELS.outbox}, '')`;
  return count;
}
