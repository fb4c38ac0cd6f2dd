import { sha256 } from "@/server/base/digest";
import { BelayError } from "@/server/base/errors";
import { newId } from "@/server/base/ids";
import { oneLine } from "@/server/base/visible";
import { parametersDeclaredIn } from "@/server/contract/declared-parameters";
import { audited } from "@/server/database/audit";
import type { Trigger, TriggerFiring } from "@/server/database/generated/client";
import { admitParameters } from "@/server/engine/parameters";
import { admit } from "@/server/secrets/admit";
import type { TriggerStore } from "./check";
import { addFiring, makeDue } from "./firings";
import { requireSaverOrLead } from "./rights";
import { definitionIn, findTrigger, lockTrigger } from "./store";
import { valuesByHand } from "./values";

export type FiringRow = TriggerFiring & { trigger: Trigger };

export async function findFiring({ journal, projectId }: TriggerStore, id: string): Promise<FiringRow> {
  const where = { id, projectId };
  const firing = await journal.database.prisma.triggerFiring.findFirst({ where, include: { trigger: true } });
  if (firing) return firing;
  throw new BelayError("not_found", `This project has no firing "${oneLine(id)}". "belay trigger history" lists them.`);
}

/** "Fire now". It works while the trigger is off, so that one can be tried before it is turned on. */
export async function fireNow(
  store: TriggerStore,
  name: string,
  given: Record<string, unknown>,
  idempotencyKey: string = newId("key"),
): Promise<string> {
  const { settings, journal, projectId, actor } = store;
  const { database } = journal;
  const trigger = await findTrigger(store, name);
  requireSaverOrLead(trigger, store);
  const { refuseSecretsIn } = await admit({ settings, database, projectId }, { author: actor });
  const declared = parametersDeclaredIn(trigger.targetText);
  const event = admitParameters(declared, valuesByHand(definitionIn(trigger), declared, given), refuseSecretsIn);
  const facts = { kind: "hand", cause: "fired by hand", sender: oneLine(actor.name, 100) } as const;
  const prefix = `hand ${sha256(idempotencyKey)} `;
  return audited(database, { target: trigger.id, name: trigger.name }, async (tx) => {
    const current = (await lockTrigger(tx, trigger.id)) ?? (await findTrigger(store, name, tx));
    const key = prefix + sha256(JSON.stringify(Object.entries(given).toSorted()));
    const where = { triggerId: trigger.id, key: { startsWith: prefix, not: key } };
    if ((await tx.triggerFiring.count({ where })) > 0) {
      throw new BelayError("conflict", "This idempotencyKey already fired it with other parameters. Use a new key.");
    }
    return (await addFiring(tx, current, { key, facts, event: event ?? {} })).id;
  });
}

/** Under the trigger as it is now, so one that was corrected gets the same event. */
export async function retryFiring(store: TriggerStore, id: string): Promise<void> {
  const { trigger, event, kind } = await findFiring(store, id);
  requireSaverOrLead(trigger, store);
  if (event === null) throw new BelayError("conflict", `${id} is so old that its event is no longer kept.`);
  if (trigger.offBecause && kind !== "hand") {
    throw new BelayError("conflict", `The trigger ${trigger.name} is off. ${trigger.offBecause}`);
  }
  await audited(store.journal.database, { target: id }, async (tx) => {
    const data = { status: "waiting", detail: null, failures: 0, isScreened: false };
    const { count } = await tx.triggerFiring.updateMany({
      where: { id, status: { in: ["failed", "dismissed"] } },
      data,
    });
    if (count === 0) throw new BelayError("conflict", `${id} has not failed, so there is nothing to retry.`);
    await makeDue(tx, id);
  });
}

/** Takes a failed firing out of the inbox. */
export async function dismissFiring(store: TriggerStore, id: string): Promise<void> {
  await findFiring(store, id);
  await audited(store.journal.database, { target: id }, async (tx) => {
    const where = { id, status: { in: ["failed", "dismissed"] } };
    const { count } = await tx.triggerFiring.updateMany({ where, data: { status: "dismissed" } });
    if (count === 0) throw new BelayError("conflict", `${id} has not failed, so there is nothing to dismiss.`);
  });
}
