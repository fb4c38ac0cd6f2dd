import { setTimeout as sleep } from "node:timers/promises";
import { outlastOutage } from "@/server/database/outlast";
import { driveRun } from "@/server/engine/drive";
import type { Engine } from "@/server/engine/perform";

const LOOK_EVERY_MS = 100;

/** Works on one run whenever it is due, until `stop`. A command that works alone must leave other runs be. */
export async function workSolo(engine: Engine, runId: string, stop: AbortSignal): Promise<void> {
  while (!stop.aborted) {
    await outlastOutage(() => driveRun(engine, runId, stop), stop);
    if (!stop.aborted) await sleep(LOOK_EVERY_MS);
  }
}
