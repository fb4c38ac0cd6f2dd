import { BelayError } from "@/server/base/errors";
import type { Prisma, Run } from "@/server/database/generated/client";
import { outlastOutage } from "@/server/database/outlast";
import type { Effect } from "@/server/run/effects";
import type { RunEvent } from "@/server/run/events";
import type { RunState } from "@/server/run/state";
import { insertRun, type NewRun } from "./create";
import { effectIn } from "./effects";
import type { Journal } from "./journal";
import { LeaseLost, type Recorder } from "./lease";
import { withSignals } from "./signals";

/** What a person says to a run, they say to its children. */
const PASSED_DOWN: ReadonlySet<RunEvent["type"]> = new Set([
  "run.cancelled",
  "run.paused",
  "run.resumed",
  "message.sent",
]);

/**
 * Stores a child, unless it is there already. The parent's row is locked meanwhile, so a cancel, a pause or a message
 * either is found waiting here, or finds the child.
 */
export function createChild(
  journal: Journal,
  parent: Recorder,
  runId: string,
  facts: NewRun["facts"],
  ownContract?: Pick<Run, "contractVersionId" | "directory">,
): Promise<void> {
  const { run, epoch } = parent;
  return outlastOutage(() =>
    withSignals(journal, run.runId, async ({ tx }) => {
      const row = await tx.run.findUniqueOrThrow({ where: { id: run.runId } });
      if (row.leaseEpoch !== epoch) throw new LeaseLost(run.runId);
      if (await tx.run.findUnique({ where: { id: runId }, select: { id: true } })) return;

      const { organisationId, projectId, contractVersion, contractDigest } = run;
      const { contractVersionId, directory, sealedSecrets } = row;
      await insertRun(
        tx,
        { runId, organisationId, projectId, contractVersion, contractDigest, ...facts },
        {
          contractVersionId,
          directory,
          ...ownContract,
          sealedSecrets,
          parentId: run.runId,
          rootId: facts.parent?.rootId,
        },
      );
      await tx.signal.createMany({ data: await signalsOwed(tx, run, runId) });
      await markCancelled(tx, run);
    }),
  );
}

async function signalsOwed(
  tx: Prisma.TransactionClient,
  { runId: parentId, family }: RunState,
  runId: string,
): Promise<Prisma.SignalCreateManyInput[]> {
  const waiting = await tx.signal.findMany({ where: { runId: parentId } });
  const taken = family.cancel ? [{ id: "", body: JSON.stringify({ type: "run.cancelled", ...family.cancel }) }] : [];
  const owed = [...taken, ...waiting].flatMap((signal) => {
    const { type } = JSON.parse(signal.body) as RunEvent;
    const id = type === "run.cancelled" ? `cancel-${runId}` : `${signal.id}-${runId}`;
    return PASSED_DOWN.has(type) ? [[id, { ...signal, id, runId }] as const] : [];
  });
  return [...new Map(owed).values()];
}

/** The cancel came before there was a child to wait for. */
async function markCancelled(tx: Prisma.TransactionClient, { runId, family }: RunState): Promise<void> {
  const isCancelled = family.cancel ?? (await tx.signal.findUnique({ where: { id: `cancel-${runId}` } }));
  if (isCancelled) await tx.run.update({ where: { id: runId }, data: { cancelled: true } });
}

/** A run's unfinished children, oldest first. */
export function openChildRows({ database }: Journal, parentId: string): Promise<Run[]> {
  const where = { parentId, status: { not: "finished" } };
  return database.prisma.run.findMany({ where, orderBy: { number: "asc" } });
}

/**
 * Does to each unfinished descendant what has been done to the run, parents first. Each has a transaction of its own,
 * since a child's finish locks its parent. One that has ended meanwhile is passed over.
 */
export async function passDown(journal: Journal, runId: string, act: (id: string) => Promise<void>): Promise<void> {
  for (const { id } of await openChildRows(journal, runId)) {
    await act(id).catch((error: unknown) => {
      if (!(error instanceof BelayError && error.kind === "conflict")) throw error;
    });
    await passDown(journal, id, act);
  }
}

/** Does something to a run, and then to its unfinished descendants. */
export async function toFamily(journal: Journal, runId: string, act: (id: string) => Promise<void>): Promise<void> {
  await act(runId);
  await passDown(journal, runId, act);
}

/** For a query on `runs`: the run, its children and theirs. */
export function inFamilyOf(runId: string): Prisma.RunWhereInput {
  return { OR: [{ id: runId }, { parentId: runId }, { rootId: runId }] };
}

/**
 * Makes a finished child's effects its parent's, so that a late callback, a person's word and a rollback all reach the
 * run whose verdict depends on them. Returns them as they stand now.
 */
export function handOverEffects(
  journal: Journal,
  child: RunState,
  parentId: string,
  sent: Effect[],
): Promise<Effect[]> {
  if (sent.length === 0) return Promise.resolve([]);
  const where = { id: { in: sent.map(({ id }) => id) } };
  return withSignals(journal, child.runId, async ({ tx }) => {
    const rows = await tx.effect.updateManyAndReturn({ where, data: { runId: parentId } });
    const now = new Map(rows.map((row) => [row.id, effectIn(row)]));
    return sent.map((effect) => ({ ...(now.get(effect.id) ?? effect), senderId: effect.senderId ?? child.runId }));
  });
}

/** Refuses what only a run that a person started can have done to it. `what` completes "it cannot be". */
export function refuseChild({ id, rootId }: { id: string; rootId: string | null | undefined }, what: string): void {
  if (!rootId) return;
  throw new BelayError("conflict", `${id} is a child run, so it cannot be ${what}. Do that with ${rootId} instead.`);
}
