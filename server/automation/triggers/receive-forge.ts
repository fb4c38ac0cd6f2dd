import type { Database } from "@/server/database/connect";
import type { Prisma, Trigger } from "@/server/database/generated/client";
import type { Connection } from "@/server/forge/connections";
import type { ForgeEvent } from "@/server/forge/events";
import { webhookReceiver } from "@/server/forge/open";
import { parseEvent, verifySignature } from "@/server/forge/webhooks";
import type { Settings } from "@/server/machine/settings";
import { heedForge } from "../delivery/forge-news";
import { addFiring, noteUnfired, withoutSecrets, type NewFiring } from "./firings";
import { firingFor, isAmong, issueSubject, keyOf } from "./forge-match";
import { notGenuine, type Posted, type Received } from "./receive-webhook";
import { definitionIn, lockTrigger } from "./store";

const SECOND_ECHO =
  "Belay opened this issue, and the one of the firing before, which looks like a loop. Label it anew to start it.";

/** Resolves once every firing is committed. It asks the forge nothing, since a forge waits only a few seconds. */
export async function receiveForgeEvent(
  settings: Settings,
  database: Database,
  connectionId: string,
  posted: Posted,
): Promise<Received> {
  const receiver = await webhookReceiver({ settings, database }, connectionId);
  if (!receiver || !verifySignature(receiver.connection.kind, posted, receiver.secret)) throw notGenuine();
  const { connection } = receiver;
  const event = parseEvent(connection.kind, posted);
  // An organisation's webhook tells of its other repositories too.
  if (!event || !isAmong(event.repository, [connection.repository])) return { firings: [] };

  await tellDelivery(database, connectionId, event);
  const triggers = await database.prisma.trigger.findMany({ where: { connectionId }, select: { id: true } });
  if (triggers.length === 0 || !["issue_labelled", "comment", "build_failed"].includes(event.type)) {
    return { firings: [] };
  }
  const store = { settings, database, projectId: connection.projectId };
  const clean = { ...(await withoutSecrets(store, event)), deliveryId: event.deliveryId };
  // One that is full must not keep the others from firing.
  const results: PromiseSettledResult<Received["firings"]>[] = [];
  for (const { id } of triggers) {
    const adding = database.prisma.$transaction(async (tx) => {
      const trigger = await lockTrigger(tx, id);
      const firing = trigger && (await firingOf(tx, trigger, connection, clean));
      return trigger && firing ? [await addFiring(tx, trigger, firing)] : [];
    });
    results.push(...(await Promise.allSettled([adding])));
  }
  return {
    firings: results.flatMap((result) => {
      if (result.status === "rejected") throw result.reason;
      return result.value;
    }),
  };
}

async function tellDelivery(database: Database, connectionId: string, event: ForgeEvent): Promise<void> {
  if (event.type === "push") await heedForge(database, { connectionId, branch: event.branch });
  else if ("number" in event) await heedForge(database, { connectionId, pullRequest: event.number });
  else if (event.type === "comment" && event.thread.kind === "pull") {
    await heedForge(database, { connectionId, pullRequest: event.thread.number });
  }
}

/** Gitea sends all of an issue's labels at each change, so a label counts as new only if it was seen to be gone. */
async function firingOf(
  tx: Prisma.TransactionClient,
  trigger: Trigger,
  connection: Connection,
  event: ForgeEvent,
): Promise<NewFiring | undefined> {
  const { on } = definitionIn(trigger);
  if (on.kind !== "forge") return undefined;
  const found = firingFor(on, connection, event);
  const firing = found?.isEcho && (await followsEcho(tx, trigger)) ? { ...found, skipped: SECOND_ECHO } : found;
  if (event.type !== "issue_labelled" || event.isExact) return firing;
  const where = { triggerId: trigger.id, subject: issueSubject(event.issue.number), labelStands: true };
  if (!firing) {
    // An old event that is sent again says nothing of the labels now.
    const isNews = on.event === "labelled" && (await noteUnfired(tx, trigger, keyOf(event)));
    if (isNews) await tx.triggerFiring.updateMany({ where, data: { labelStands: false } });
    return undefined;
  }
  const stood = (await tx.triggerFiring.count({ where })) > 0;
  return stood ? { ...firing, skipped: "The issue had this label already." } : { ...firing, labelStands: true };
}

/** A workflow may open an issue for itself to take up, but not again and again with no person in between. */
async function followsEcho(tx: Prisma.TransactionClient, { id: triggerId }: Trigger): Promise<boolean> {
  const where = { triggerId, status: { in: ["waiting", "started"] } };
  const last = await tx.triggerFiring.findFirst({ where, orderBy: { number: "desc" }, select: { isEcho: true } });
  return last?.isEcho ?? false;
}
