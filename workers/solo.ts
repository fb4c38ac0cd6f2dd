import { setTimeout as sleep } from "node:timers/promises";
import { runsDueFor } from "@/server/automation/delivery/lease";
import { outlastOutage } from "@/server/database/outlast";
import { driveRun } from "@/server/engine/drive";
import type { Engine } from "@/server/engine/perform";
import { inFamilyOf } from "@/server/journal/family";
import { startTracing } from "@/server/telemetry/traces/export";
import { Courier } from "./courier";
import { startDeliverer } from "./deliverer";
import { DialKeeper } from "./dial-keeper";

const LOOK_EVERY_MS = 100;

/** Works on one run and its descendants whenever they are due, until `stop`. A command that works alone must leave other runs be. */
export async function workSolo(engine: Engine, runId: string, stop: AbortSignal): Promise<void> {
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
  const where = { ...inFamilyOf(runId), dueAt: { not: null } };
  const courier = new Courier(engine.settings, engine.journal, runId);
  const dial = new DialKeeper(engine.settings, engine.journal, runId);
  dial.look();
  const deliverer = startDeliverer(engine.settings, engine.journal, runId);
  while (!end.aborted) {
    const open = await outlastOutage(
      () => engine.journal.database.prisma.run.findMany({ where, select: { id: true } }),
      end,
    ).catch(fail);
    for (const { id } of open ?? []) drive(id);
    for (const id of (await outlastOutage(() => runsDueFor(engine.journal, runId), end).catch(fail)) ?? []) drive(id);
    if (!end.aborted) await sleep(LOOK_EVERY_MS);
  }
  await Promise.all(inHand.values());
  await dial.stop();
  await deliverer.stop();
  await courier.stop();
  await tracing.stop();
  failed.signal.throwIfAborted();
}
