import { dueDecisions, type Waiting } from "@/server/automation/autonomy/queue";
import type { Journal } from "@/server/journal/journal";
import type { Settings } from "@/server/machine/settings";
import { DueLoop } from "./due-loop";

/** Puts verified runs before the autonomy dial. With `runId`, only that run and its descendants. */
export function keepDeciding(settings: Settings, journal: Journal, runId?: string): DueLoop<Waiting> {
  return new DueLoop<Waiting>(journal, {
    doing: "put a run before the autonomy dial",
    channel: "dial",
    sweepMs: 3000,
    // Each holds a connection for its lock.
    mostInHand: 2,
    claim: (most, inHand) =>
      dueDecisions(journal.database, { most, runId, busy: inHand.map((each) => each.projectId) }),
    async work(waiting) {
      const { decideOn } = await import("@/server/automation/autonomy/decide");
      await decideOn(settings, journal, waiting);
    },
  });
}
