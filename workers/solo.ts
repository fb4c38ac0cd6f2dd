import { setTimeout as sleep } from "node:timers/promises";
import { runsDueFor } from "@/server/automation/delivery/lease";
import type { Prisma } from "@/server/database/generated/client";
import { outlastOutage } from "@/server/database/outlast";
import { driveRun } from "@/server/engine/drive";
import type { Engine } from "@/server/engine/perform";
import { inFamilyOf } from "@/server/journal/family";
import { startTracing } from "@/server/telemetry/traces/export";
import { keepCountingCanaries } from "./canary-keeper";
import { keepSending } from "./courier";
import { keepDelivering } from "./deliverer";
import { keepDeciding } from "./dial-keeper";
import { keepEvalsGoing } from "./evals";
import { keepImproving } from "./improvements";

const LOOK_EVERY_MS = 100;

/** Works on one run and its descendants whenever they are due, until `stop`. A command that works alone must leave other runs be. */
export async function workSolo(engine: Engine, runId: string, stop: AbortSignal): Promise<void> {
  const courier = keepSending(engine.settings, engine.journal, runId);
  const dial = keepDeciding(engine.settings, engine.journal, runId);
  dial.look();
  const canaries = keepCountingCanaries(engine.journal);
  const deliverer = keepDelivering(engine.settings, engine.journal, runId);
  const findOpen = async (): Promise<string[]> => [
    ...(await openAmong(engine, inFamilyOf(runId))),
    ...(await runsDueFor(engine.journal, runId)),
  ];
  try {
    await driveWhenDue(engine, findOpen, stop);
  } finally {
    await dial.stop();
    await canaries.stop();
    await deliverer.stop();
    await courier.stop();
  }
}

/** The same for one eval and its trials. */
export async function workOnEval(engine: Engine, evalId: string, stop: AbortSignal): Promise<void> {
  const evals = keepEvalsGoing(engine.settings, engine.journal, evalId);
  await driveWhenDue(engine, () => openAmong(engine, { evalId }), stop).finally(() => evals.stop());
}

/** The same for one improvement loop, and each of its evals in turn. */
export async function workOnImprovement(engine: Engine, id: string, stop: AbortSignal): Promise<void> {
  const { settings, journal } = engine;
  const latestEval = async (): Promise<string> =>
    (await journal.database.prisma.improvement.findUnique({ where: { id }, select: { evalId: true } }))?.evalId ?? "";
  const keepers = [keepImproving(settings, journal, id), keepEvalsGoing(settings, journal, latestEval)];
  await driveWhenDue(engine, async () => openAmong(engine, { evalId: await latestEval() }), stop).finally(() =>
    Promise.all(keepers.map((keeper) => keeper.stop())),
  );
}

async function openAmong({ journal }: Engine, runs: Prisma.RunWhereInput): Promise<string[]> {
  const where = { ...runs, dueAt: { not: null } };
  return (await journal.database.prisma.run.findMany({ where, select: { id: true } })).map(({ id }) => id);
}

async function driveWhenDue(engine: Engine, findOpen: () => Promise<string[]>, stop: AbortSignal): Promise<void> {
  const tracing = await startTracing(engine.settings, engine.journal, "own");
  const failed = new AbortController();
  const end = AbortSignal.any([stop, failed.signal]);
  const fail = (error: unknown): void => failed.abort(error);
  const inHand = new Map<string, Promise<unknown>>();
  const drive = (id: string): void => {
    if (inHand.has(id) || end.aborted) return;
    const driving = tracing.around(id, () => outlastOutage(() => driveRun(engine, id, end), end)).catch(fail);
    inHand.set(
      id,
      driving.finally(() => inHand.delete(id)),
    );
  };
  while (!end.aborted) {
    for (const id of (await outlastOutage(findOpen, end).catch(fail)) ?? []) drive(id);
    if (!end.aborted) await sleep(LOOK_EVERY_MS);
  }
  await Promise.all(inHand.values());
  await tracing.stop();
  failed.signal.throwIfAborted();
}
