import { claimFirings, type Claim } from "@/server/automation/triggers/claims";
import { startFiring } from "@/server/automation/triggers/start-firing";
import { tickSchedules } from "@/server/automation/triggers/ticks";
import type { Journal } from "@/server/journal/journal";
import type { Settings } from "@/server/machine/settings";
import { DueLoop } from "./due-loop";

/** Fires the schedules that are due, and starts the run of each firing. */
export function keepFiring(settings: Settings, journal: Journal): DueLoop<Claim> {
  return new DueLoop<Claim>(journal, {
    doing: "start a trigger's run",
    channel: "firings",
    sweepMs: 2000,
    mostInHand: 8,
    async claim(room, inHand) {
      await tickSchedules(journal.database);
      return claimFirings(journal, room, { inHand });
    },
    work: (claim, cutOff) => startFiring(settings, journal, claim, cutOff),
  });
}

/** For a command that works alone, which must leave other firings be. */
export async function attemptAlone(settings: Settings, journal: Journal, id: string, stop: AbortSignal): Promise<void> {
  for (const claim of await claimFirings(journal, 1, { only: id })) await startFiring(settings, journal, claim, stop);
}
