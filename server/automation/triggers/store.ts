import { HOUR_MS } from "@/server/base/durations";
import { BelayError } from "@/server/base/errors";
import { newId } from "@/server/base/ids";
import { oneLine } from "@/server/base/visible";
import { formatProblem } from "@/server/contract/parse";
import { audited } from "@/server/database/audit";
import type { Prisma, Trigger } from "@/server/database/generated/client";
import { requireInputsIn } from "@/server/engine/local-paths";
import { admit } from "@/server/secrets/admit";
import { newSigningSecret } from "@/server/webhooks/destination";
import { rootsFor } from "@/server/workspace/roots";
import { checkTrigger, type TriggerStore } from "./check";
import { nextTick } from "./cron";
import type { Definition } from "./definition";
import { MAX_TRIGGERS } from "./limits";
import { pinStages } from "./pin-stages";
import { lostRights, requireSaverOrLead } from "./rights";
import { sealSecrets, secretsOf } from "./signing";

export interface Saved {
  trigger: Trigger;
  isNew: boolean;
  /** Of a trigger that has just become a webhook. This is the one time that it is given out. */
  secret: string | null;
}

export function definitionIn({ definition }: Pick<Trigger, "definition">): Definition {
  return JSON.parse(definition) as Definition;
}

/** By its name or its id. */
export async function findTrigger(
  { journal, projectId }: TriggerStore,
  name: string,
  tx: Prisma.TransactionClient = journal.database.prisma,
): Promise<Trigger> {
  const trigger = await tx.trigger.findFirst({ where: { projectId, OR: [{ name }, { id: name }] } });
  if (trigger) return trigger;
  throw new BelayError("not_found", `This project has no trigger "${oneLine(name)}". "belay trigger list" lists them.`);
}

/**
 * Adds a trigger, or changes the one of its name. It keeps a copy of what it starts, so that nobody else's edit runs
 * with its saver's rights. `replaces` names the trigger to change, which allows a new name; null asks for a new one.
 */
export async function saveTrigger(store: TriggerStore, text: string, replaces?: string | null): Promise<Saved> {
  const { settings, journal, organisationId, projectId, actor } = store;
  const { database } = journal;
  const { refuseSecretsIn } = await admit({ settings, database, projectId }, { author: actor });
  refuseSecretsIn("The trigger", text);
  const checked = await checkTrigger(store, text);
  if (!checked.ok) {
    throw new BelayError("bad_input", checked.problems.map((each) => formatProblem("trigger", each)).join("\n"));
  }
  const { definition, target, connectionId } = checked;
  const { name, on } = definition;
  refuseSecretsIn("The trigger", definition);
  const directory = target.directory ?? undefined;
  const roots = await rootsFor(settings, actor);
  await requireInputsIn(roots, { directory, hidden: [], models: [] });
  const place = { projectId, directory, stageFiles: target.stageFiles };
  const stages = definition.starts.kind === "workflow" ? await pinStages(journal, target.text, place, roots) : {};
  refuseSecretsIn("A contract of the workflow", stages);

  const subject = ({ trigger }: Saved) => ({ target: trigger.id, name, kind: on.kind, version: target.version });
  return audited(database, subject, async (tx): Promise<Saved> => {
    await tx.$executeRaw`SELECT 1 FROM projects WHERE id = ${projectId} FOR NO KEY UPDATE`;
    const namesake = await tx.trigger.findFirst({ where: { projectId, name } });
    const replaced = replaces === undefined ? namesake?.id : replaces;
    const before = replaced ? await locked(store, replaced, tx) : undefined;
    if (namesake && namesake.id !== before?.id) {
      throw new BelayError("conflict", `This project already has a trigger named "${name}". Choose another name.`);
    }
    if (!before && (await tx.trigger.count({ where: { projectId } })) >= MAX_TRIGGERS) {
      throw new BelayError("conflict", `A project can have ${MAX_TRIGGERS} triggers. Remove one first.`);
    }
    const id = before?.id ?? newId("trg");
    const secret = on.kind === "webhook" && !before?.sealed ? newSigningSecret() : null;
    const staysOff = before?.offBecause && !before.lostRights;
    const keepsTime = before?.nextAt && JSON.stringify(definitionIn(before).on) === JSON.stringify(on);
    const data = {
      name,
      text,
      definition: JSON.stringify(definition),
      connectionId,
      targetVersion: target.version,
      targetText: target.text,
      targetDirectory: target.directory,
      targetStages: JSON.stringify(stages),
      savedBy: JSON.stringify(actor),
      savedAt: new Date(),
      isGuest: settings.isGuest ?? false,
      ...(!staysOff && { ...turnedOn(definition), ...(keepsTime && { nextAt: before.nextAt }) }),
      ...(secret && { sealed: await sealSecrets(settings, { id, projectId }, [secret]) }),
      ...(on.kind !== "webhook" && { sealed: null, oldSecretUntil: null }),
    };
    const trigger = await (before
      ? tx.trigger.update({ where: { id }, data })
      : tx.trigger.create({ data: { id, organisationId, projectId, ...data } }));
    return { trigger, isNew: !before, secret };
  });
}

/** Ticks and events of the time that it is off are not made up for. */
export async function switchTrigger(store: TriggerStore, name: string, enabled: boolean): Promise<Trigger> {
  const lost = enabled && (await lostRights(store.journal.database, await findTrigger(store, name)));
  if (lost) throw new BelayError("conflict", lost);
  return change(store, name, { enabled }, async (trigger) => {
    if (enabled) return trigger.offBecause ? turnedOn(definitionIn(trigger)) : {};
    return { offBecause: `${oneLine(store.actor.name)} turned it off.`, lostRights: false, nextAt: null };
  });
}

/** Both secrets are taken for `overlapHours`, so that a sender can change over with nothing refused. */
export async function rotateSecret(
  store: TriggerStore,
  name: string,
  overlapHours: number,
): Promise<{ trigger: Trigger; secret: string }> {
  const secret = newSigningSecret();
  const trigger = await change(store, name, { overlapHours }, async (row) => {
    if (row.sealed === null) throw new BelayError("conflict", `${row.name} is no webhook, so it has no secret.`);
    const old = overlapHours > 0 ? (await secretsOf(store.settings, row)).slice(0, 1) : [];
    return {
      sealed: await sealSecrets(store.settings, row, [secret, ...old]),
      oldSecretUntil: overlapHours > 0 ? new Date(Date.now() + overlapHours * HOUR_MS) : null,
    };
  });
  return { trigger, secret };
}

/** Its firings go with it. Its runs stay. */
export function removeTrigger(store: TriggerStore, name: string): Promise<Trigger> {
  return audited(
    store.journal.database,
    (trigger) => ({ target: trigger.id, name: trigger.name }),
    async (tx) => tx.trigger.delete({ where: { id: (await locked(store, name, tx)).id } }),
  );
}

/** Whatever adds a firing, or counts a trigger's, holds this lock. Null when the trigger is gone. */
export async function lockTrigger(tx: Prisma.TransactionClient, id: string): Promise<Trigger | null> {
  await tx.$executeRaw`SELECT 1 FROM triggers WHERE id = ${id} FOR NO KEY UPDATE`;
  return tx.trigger.findFirst({ where: { id } });
}

function turnedOn({ on }: Definition): Pick<Trigger, "offBecause" | "lostRights" | "nextAt"> {
  return { offBecause: null, lostRights: false, nextAt: on.kind === "schedule" ? nextTick(on, new Date()) : null };
}

function change(
  store: TriggerStore,
  name: string,
  facts: Record<string, number | boolean>,
  changesTo: (trigger: Trigger) => Promise<Prisma.TriggerUpdateInput>,
): Promise<Trigger> {
  return audited(
    store.journal.database,
    (trigger) => ({ target: trigger.id, name: trigger.name, ...facts }),
    async (tx) => {
      const trigger = await locked(store, name, tx);
      return tx.trigger.update({ where: { id: trigger.id }, data: await changesTo(trigger) });
    },
  );
}

async function locked(store: TriggerStore, name: string, tx: Prisma.TransactionClient): Promise<Trigger> {
  const { id } = await findTrigger(store, name, tx);
  const trigger = (await lockTrigger(tx, id)) ?? (await findTrigger(store, name, tx));
  requireSaverOrLead(trigger, store);
  return trigger;
}
