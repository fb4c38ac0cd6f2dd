import type { Journal } from "@/server/journal/journal";
import { claimDue, type Claim } from "@/server/learning/playbook/queue";
import type { Settings } from "@/server/machine/settings";
import { DueLoop } from "./due-loop";

/** Each try may cost money, so one that keeps killing its worker is given up. */
const MAX_TRIES = 3;

/** Has each project's reflector look back on its runs. */
export function keepReflecting(settings: Settings, journal: Journal): DueLoop<Claim> {
  return new DueLoop<Claim>(journal, {
    doing: "reflect on a run",
    channel: "reflections",
    sweepMs: 15_000,
    mostInHand: 2,
    claim: (most) => claimDue(journal.database, most),
    async work(claim, cutOff) {
      const { reflect, storeResult } = await import("@/server/learning/playbook/reflect");
      if (claim.tries <= MAX_TRIES) return reflect(settings, journal, claim, cutOff);
      return storeResult(journal, claim, { state: "failed", note: `It was interrupted ${MAX_TRIES} times.` });
    },
  });
}
