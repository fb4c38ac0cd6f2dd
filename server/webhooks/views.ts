import type { Database } from "@/server/database/connect";
import type { WebhookAttempt, WebhookEndpoint } from "@/server/database/generated/client";
import type { DeliveryStatus, EndpointKind, MessageType, WebhookEvent } from "@/server/run/webhook-events";
import type { LoggedDelivery } from "./deliveries";

export interface EndpointView {
  id: string;
  kind: EndpointKind;
  name: string;
  /** The recipients, or the URL's origin. The rest of a URL is never given back. */
  address: string;
  events: WebhookEvent[];
  /** Null stands for every project. */
  projectId: string | null;
  enabled: boolean;
  disabledBecause: string | null;
  /** Until when messages are also signed with the secret from before the last rotation. */
  oldSecretUntil: string | null;
  /** Deliveries that are still to be sent. */
  waiting: number;
  /** Deliveries that Belay has given up on, apart from pings. */
  failed: number;
  createdBy: string;
  createdAt: string;
}

export interface DeliveryAttempt {
  number: number;
  startedAt: string;
  durationMs: number | null;
  /** Null while it is under way, and when its worker died. */
  ok: boolean | null;
  /** The status of the HTTP or SMTP answer. */
  code: number | null;
  /** The start of the answer, or why there was none. */
  detail: string | null;
}

export interface DeliveryListItem {
  /** Also its `webhook-id`. */
  id: string;
  endpointId: string;
  type: MessageType;
  runId: string | null;
  status: DeliveryStatus;
  attempts: number;
  lastAttempt: DeliveryAttempt | null;
  nextAttemptAt: string | null;
  createdAt: string;
}

export interface DeliveryView extends DeliveryListItem {
  /** What happened. The body that is sent, or the notice, is made from it. */
  message: unknown;
  /** Newest first. */
  log: DeliveryAttempt[];
}

export async function endpointViews({ prisma }: Database, rows: WebhookEndpoint[]): Promise<EndpointView[]> {
  const counts = await prisma.webhookDelivery.groupBy({
    by: ["endpointId", "status"],
    where: {
      endpointId: { in: rows.map(({ id }) => id) },
      status: { in: ["pending", "sending", "failed"] },
      type: { not: "ping" },
    },
    _count: true,
  });
  const countOf = (id: string, status: DeliveryStatus): number =>
    counts.find((each) => each.endpointId === id && each.status === status)?._count ?? 0;
  return rows.map(({ id, name, address, projectId, disabledBecause, oldSecretUntil, createdBy, ...row }) => ({
    id,
    kind: row.kind as EndpointKind,
    name,
    address,
    events: JSON.parse(row.events) as WebhookEvent[],
    projectId,
    enabled: disabledBecause === null,
    disabledBecause,
    oldSecretUntil: oldSecretUntil && oldSecretUntil > new Date() ? oldSecretUntil.toISOString() : null,
    waiting: countOf(id, "pending") + countOf(id, "sending"),
    failed: countOf(id, "failed"),
    createdBy,
    createdAt: row.createdAt.toISOString(),
  }));
}

export function deliveryListItem({ id, endpointId, runId, attempts, log, ...row }: LoggedDelivery): DeliveryListItem {
  return {
    id,
    endpointId,
    type: row.type as MessageType,
    runId,
    status: row.status as DeliveryStatus,
    attempts,
    lastAttempt: log[0] ? attemptOf(log[0]) : null,
    nextAttemptAt: row.status === "pending" ? (row.dueAt?.toISOString() ?? null) : null,
    createdAt: row.createdAt.toISOString(),
  };
}

export function deliveryView(row: LoggedDelivery): DeliveryView {
  return { ...deliveryListItem(row), message: JSON.parse(row.message), log: row.log.map(attemptOf) };
}

function attemptOf({ number, startedAt, durationMs, ok, code, detail }: WebhookAttempt): DeliveryAttempt {
  return { number, startedAt: startedAt.toISOString(), durationMs, ok, code, detail };
}
