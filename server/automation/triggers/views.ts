import { BelayError } from "@/server/base/errors";
import { parametersDeclaredIn } from "@/server/contract/declared-parameters";
import type { Parameters } from "@/server/contract/parameters";
import type { Trigger, TriggerFiring } from "@/server/database/generated/client";
import { HOOKS_PREFIX, type FiringStatus } from "@/server/run/firings";
import type { Verdict } from "@/server/run/records";
import { knownPublicUrl } from "@/server/webhooks/public-url";
import { findTarget, type TriggerStore } from "./check";
import { nextTicks } from "./cron";
import type { Cause, Definition } from "./definition";
import { factsIn, type Facts } from "./firings";
import { saverOf } from "./rights";
import { definitionIn } from "./store";

const TICKS_SHOWN = 3;

export interface TriggerView {
  id: string;
  name: string;
  kind: Cause["kind"];
  /** What fires it, in words. */
  fires: string;
  text: string;
  /** `newest` is above `version` when saving the trigger again would change what it starts. */
  starts: { kind: "contract" | "workflow"; name: string; version: number; newest: number };
  parameters: Parameters;
  /** The values that the trigger itself gives. */
  fixed: Definition["parameters"];
  enabled: boolean;
  offBecause: string | null;
  /** Why it cannot fire although it is on. */
  problem: string | null;
  nextFirings: string[];
  /** Of a webhook. It is only a path until a server has run. */
  url: string | null;
  oldSecretUntil: string | null;
  waiting: number;
  failed: number;
  savedBy: string;
  savedAt: string;
}

export interface FiringView extends Facts {
  id: string;
  triggerId: string;
  trigger: string;
  status: FiringStatus;
  /** Why it waits, was skipped or failed. */
  detail: string | null;
  runId: string | null;
  /** Of its run, once that has finished. */
  verdict: Verdict | null;
  createdAt: string;
}

export async function triggerView(store: TriggerStore, trigger: Trigger): Promise<TriggerView> {
  const { settings, journal, projectId } = store;
  const { id, name, text, offBecause, targetVersion, nextAt, oldSecretUntil } = trigger;
  const { on, starts, parameters } = definitionIn(trigger);
  const counting = (status: FiringStatus): Promise<number> =>
    journal.database.prisma.triggerFiring.count({ where: { triggerId: id, status } });
  const newest = await findTarget(journal, projectId, starts).catch((error: unknown) => {
    if (!(error instanceof BelayError)) throw error;
  });
  const { connectionId } = trigger;
  const isCutOff =
    connectionId !== null &&
    (await journal.database.prisma.forgeConnection.count({ where: { id: connectionId } })) === 0;
  return {
    id,
    name,
    kind: on.kind,
    fires: describeCause(on),
    text,
    starts: { ...starts, version: targetVersion, newest: newest?.version ?? targetVersion },
    parameters: parametersDeclaredIn(trigger.targetText),
    fixed: parameters,
    enabled: offBecause === null,
    offBecause,
    problem: isCutOff ? "Its forge connection was removed. Add one, then save the trigger again." : null,
    nextFirings: nextAt ? nextFirings(on) : [],
    url: trigger.sealed && `${(await knownPublicUrl(settings, journal.database)) ?? ""}${HOOKS_PREFIX}${id}`,
    oldSecretUntil: oldSecretUntil && oldSecretUntil > new Date() ? oldSecretUntil.toISOString() : null,
    waiting: await counting("waiting"),
    failed: await counting("failed"),
    savedBy: saverOf(trigger).name,
    savedAt: trigger.savedAt.toISOString(),
  };
}

export async function firingViews(
  { journal }: TriggerStore,
  rows: (Omit<TriggerFiring, "event"> & { trigger: { name: string } })[],
): Promise<FiringView[]> {
  const where = { id: { in: rows.flatMap(({ runId }) => runId ?? []) } };
  const runs = await journal.database.prisma.run.findMany({ where, select: { id: true, verdict: true } });
  return rows.map((row) => ({
    ...factsIn(row),
    id: row.id,
    triggerId: row.triggerId,
    trigger: row.trigger.name,
    status: row.status as FiringStatus,
    detail: row.detail,
    runId: row.runId,
    verdict: (runs.find(({ id }) => id === row.runId)?.verdict ?? null) as Verdict | null,
    createdAt: row.createdAt.toISOString(),
  }));
}

export function nextFirings(on: Cause): string[] {
  return on.kind === "schedule" ? nextTicks(on, new Date(), TICKS_SHOWN).map((tick) => tick.toISOString()) : [];
}

export function describeCause(on: Cause): string {
  if (on.kind === "schedule") return `${on.cron} (${on.timezone})`;
  if (on.kind === "webhook") return "A signed POST";
  const [among, from] = [on.among.join(" or "), on.from.join(", ")];
  return {
    labelled: `An issue is labelled ${among}, by ${from}`,
    comment: `A comment begins with ${among}, by ${from}`,
    build_failed: `A build fails on ${among}`,
  }[on.event];
}
