import { BelayError } from "@/server/base/errors";
import { newId } from "@/server/base/ids";
import { oneLine } from "@/server/base/visible";
import type { Database } from "@/server/database/connect";
import type { Prisma, Trigger, TriggerFiring } from "@/server/database/generated/client";
import { CHANNELS } from "@/server/journal/presence";
import type { Settings } from "@/server/machine/settings";
import type { Origin } from "@/server/run/origin";
import { teachCurrent } from "@/server/secrets/known";
import { redactData } from "@/server/secrets/redaction/data";
import { Redactor } from "@/server/secrets/redaction/redactor";
import { MAX_WAITING } from "./limits";

const MAX_SUBJECT_CHARACTERS = 300;
/** The status of a row that only holds a key. It is no firing, and is never shown. */
export const UNFIRED = "unfired";

/** The part of a run's origin that the event gives. */
export type Facts = Omit<Origin, "triggerId" | "trigger" | "firingId" | "quiet">;

export interface NewFiring {
  /** The same for a redelivery, and for nothing else. */
  key: string;
  facts: Facts;
  /** What `when` and `with` read. For a firing by hand, the values that were given. */
  event: unknown;
  /** Firings overlap, and keep their order, only with those of the same subject. */
  subject?: string;
  /** Why it is only put on record. */
  skipped?: string | undefined;
  labelStands?: boolean;
  /** Belay itself caused the event. */
  isEcho?: boolean;
}

export function factsIn({ facts }: Pick<TriggerFiring, "facts">): Facts {
  return JSON.parse(facts) as Facts;
}

export function eventIn({ event }: Pick<TriggerFiring, "event">): unknown {
  return event === null ? undefined : JSON.parse(event);
}

/** The caller holds the trigger's lock. A key that is known gives the firing that has it. */
export async function addFiring(
  tx: Prisma.TransactionClient,
  trigger: Trigger,
  { key, facts, event, subject = "", labelStands, isEcho, ...firing }: NewFiring,
): Promise<{ id: string; isNew: boolean }> {
  const { id: triggerId, organisationId, projectId, offBecause } = trigger;
  const earlier = await tx.triggerFiring.findFirst({ where: { triggerId, key }, select: { id: true } });
  if (earlier) return { id: earlier.id, isNew: false };
  const skipped = firing.skipped ?? (offBecause && facts.kind !== "hand" ? `It was off. ${offBecause}` : undefined);
  if (!skipped && (await tx.triggerFiring.count({ where: { triggerId, status: "waiting" } })) >= MAX_WAITING) {
    throw new BelayError("too_many", `${MAX_WAITING} firings of this trigger are waiting. Send this again later.`);
  }
  const id = newId("fir");
  await tx.triggerFiring.create({
    data: {
      id,
      organisationId,
      projectId,
      triggerId,
      key,
      subject: storable(subject).slice(0, MAX_SUBJECT_CHARACTERS),
      labelStands,
      isEcho,
      kind: facts.kind,
      facts: JSON.stringify(facts),
      event: JSON.stringify(event),
      status: skipped ? "skipped" : "waiting",
      detail: skipped && storable(skipped),
    },
    select: { id: true },
  });
  if (!skipped) await makeDue(tx, id);
  return { id, isNew: true };
}

/** Keeps the key of a forge's event that fires nothing. False when it is known already. */
export async function noteUnfired(tx: Prisma.TransactionClient, trigger: Trigger, key: string): Promise<boolean> {
  const { id: triggerId, organisationId, projectId } = trigger;
  const row = { id: newId("fir"), organisationId, projectId, triggerId, key, kind: "forge", subject: "", facts: "{}" };
  return (await tx.triggerFiring.createMany({ data: { ...row, status: UNFIRED }, skipDuplicates: true })).count === 1;
}

/** By Postgres's clock, which is the one that claims go by. */
export async function makeDue(tx: Prisma.TransactionClient, id: string): Promise<void> {
  await tx.$executeRaw`UPDATE trigger_firings SET due_at = date_trunc('milliseconds', now()) WHERE id = ${id}`;
  await tx.$executeRaw`SELECT pg_notify(${CHANNELS.firings}, '')`;
}

/** An event is not the sender's to correct, so a secret in it is taken out where a person's would be refused. */
export async function withoutSecrets<Data>(
  store: { settings: Settings; database: Database; projectId: string },
  data: Data,
): Promise<Data> {
  const redactor = new Redactor();
  await teachCurrent(redactor, store);
  return redactor.isEmpty ? data : (redactData(redactor, data) as Data);
}

/** Short, and with nothing that Postgres refuses. */
export function storable(detail: string): string {
  return oneLine(detail.slice(0, 10_000), 2000).replace(/\p{Cs}/gu, "\ufffd");
}
