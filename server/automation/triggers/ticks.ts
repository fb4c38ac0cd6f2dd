import { messageOf } from "@/server/base/errors";
import { isOutage } from "@/server/base/outage";
import type { Database } from "@/server/database/connect";
import type { Prisma, Trigger } from "@/server/database/generated/client";
import { log } from "@/server/machine/log";
import { nextTick } from "./cron";
import { addFiring } from "./firings";
import { ON_TIME_MS } from "./limits";
import { definitionIn, lockTrigger } from "./store";

/** Turns each schedule whose time has come into a firing. Any number of workers may call it at once. */
export async function tickSchedules({ pool, prisma }: Database): Promise<void> {
  const { rows } = await pool.query<{ id: string; now: Date }>({
    name: "due-schedules",
    text: "SELECT id, now() FROM triggers WHERE next_at <= now() ORDER BY next_at LIMIT 100",
  });
  for (const { id, now } of rows) {
    const ticking = prisma.$transaction(async (tx) => {
      const trigger = await lockTrigger(tx, id);
      if (trigger?.nextAt && trigger.nextAt <= now) await tick(tx, trigger, trigger.nextAt, now);
    });
    // One trigger's fault must not stop the others.
    await ticking.catch((error: unknown) => {
      if (isOutage(error)) throw error;
      log.warn(`Could not fire the schedule ${id}: ${messageOf(error)}`);
    });
  }
}

/** However many ticks have passed since `due`, they make one firing. */
async function tick(tx: Prisma.TransactionClient, trigger: Trigger, due: Date, now: Date): Promise<void> {
  const { on } = definitionIn(trigger);
  if (on.kind !== "schedule") throw new Error(`${trigger.id} has a next tick, and no schedule.`);
  const recent = nextTick(on, new Date(Math.max(due.getTime() - 1, now.getTime() - ON_TIME_MS)));
  const isMissed = recent > now;
  const time = (isMissed ? due : recent).toISOString();
  const where = { triggerId: trigger.id, status: "waiting" };
  const skipped =
    isMissed && on.missed === "skip"
      ? "No worker was running at that time, and the trigger skips missed ticks."
      : (await tx.triggerFiring.count({ where })) > 0
        ? "An earlier firing is still waiting to start."
        : undefined;
  const cause = `the ${isMissed ? "missed " : ""}tick of ${time.slice(0, 16).replace("T", " ")} UTC`;
  await addFiring(tx, trigger, { key: `tick ${time}`, facts: { kind: "schedule", cause }, event: { time }, skipped });
  await tx.trigger.update({ where: { id: trigger.id }, data: { nextAt: nextTick(on, now) }, select: { id: true } });
}
