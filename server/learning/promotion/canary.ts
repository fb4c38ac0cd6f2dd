import { BelayError } from "@/server/base/errors";
import { newId } from "@/server/base/ids";
import { audited } from "@/server/database/audit";
import type { Database } from "@/server/database/connect";
import type { Canary, Prisma } from "@/server/database/generated/client";
import type { CanaryTerms } from "@/server/run/canary";
import { addSwitch, lockCurrent } from "../harness/save";
import { canaryView, findCanary, UNASKED_ENDS } from "./read-canary";

export interface NewCanary extends CanaryTerms {
  organisationId: string;
  projectId: string;
  /** One that exists. */
  version: number;
  proposalId?: string;
  startedBy: string;
}

export interface Deciding {
  id: string;
  by: string;
  reason?: string | undefined;
}

/** `from` is the current version as the caller saw it. */
export function startCanary(database: Database, canary: NewCanary, from: number | undefined): Promise<Canary> {
  return audited(
    database,
    ({ id, version, baseline, share, runs, onceHeld }) => ({ target: id, version, baseline, share, runs, onceHeld }),
    async (tx) => addCanary(tx, canary, await lockCurrent(tx, canary.projectId, from)),
  );
}

/** Under the lock that gave `baseline`. */
export async function addCanary(tx: Prisma.TransactionClient, canary: NewCanary, baseline: number): Promise<Canary> {
  if (canary.version === baseline) {
    throw new BelayError("conflict", `Version ${baseline} is the current one. Name another to try beside it.`);
  }
  const open = await tx.canary.findFirst({ where: { projectId: canary.projectId, endedAt: null } });
  if (!open) return tx.canary.create({ data: { ...canary, id: newId("can"), baseline } });
  throw new BelayError(
    "conflict",
    `Version ${open.version} is on trial as the canary ${open.id}, and a project tries one change at a time. Wait for its end, or end it with "belay canary stop".`,
  );
}

/** Makes its version current, whether or not it has had its runs. The trigger `end_canary` ends it. */
export function promoteCanary(database: Database, { id, by, reason }: Deciding): Promise<Canary> {
  return whileOpen(database, id, (tx, { projectId, baseline, version }) =>
    addSwitch(tx, {
      projectId,
      previous: baseline,
      version,
      switchedBy: by,
      reason: reason ?? `From the canary ${id}.`,
    }),
  );
}

export function stopCanary(database: Database, { id, by, reason }: Deciding): Promise<Canary> {
  const data = { status: "stopped", question: null, endedBy: by, endedAt: new Date(), reason };
  return whileOpen(database, id, (tx) => tx.canary.update({ where: { id }, data }));
}

/** Takes the news of its end out of the inbox. */
export function dismissCanary(database: Database, { id, by }: Deciding): Promise<Canary> {
  return audited(database, { target: id }, async (tx) => {
    const where = { id, status: { in: UNASKED_ENDS }, dismissedBy: null };
    const { count } = await tx.canary.updateMany({ where, data: { dismissedBy: by } });
    const canary = await findCanary(tx, id);
    if (count === 1) return canary;
    const fix = canary.endedAt ? "It is not in the inbox." : "It is still open, so promote it or stop it.";
    throw new BelayError("conflict", `There is nothing to dismiss about ${id}. ${fix}`);
  });
}

function whileOpen(
  database: Database,
  id: string,
  change: (tx: Prisma.TransactionClient, canary: Canary) => Promise<unknown>,
): Promise<Canary> {
  return audited(
    database,
    ({ version, baseline }) => ({ target: id, version, baseline }),
    async (tx) => {
      await lockCurrent(tx, (await findCanary(tx, id)).projectId);
      const canary = await findCanary(tx, id);
      if (canary.endedAt) {
        throw new BelayError("conflict", `${id} has ended. ${(await canaryView(tx, canary)).sentence}`);
      }
      await change(tx, canary);
      return findCanary(tx, id);
    },
  );
}
