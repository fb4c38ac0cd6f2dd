import { claimDeliveries, claimRequests, wakeHeld, type DeliveryLease } from "@/server/automation/delivery/lease";
import { claimWatches, type Watch } from "@/server/automation/delivery/watches";
import type { Journal } from "@/server/journal/journal";
import type { Settings } from "@/server/machine/settings";
import { DueLoop } from "./due-loop";

const SWEEP_EVERY_MS = 1000;
const REQUEST_SWEEP_MS = 5000;
const WATCH_SWEEP_MS = 30_000;
const MAX_IN_HAND = 8;

/** Moves due deliveries on, and reads targets for reverts. With `runId`, only the deliveries of that run's family. */
export function keepDelivering(settings: Settings, journal: Journal, runId?: string): { stop(): Promise<void> } {
  // Most runs deliver nothing, and a command should start fast, so the work is imported when there is some.
  const deliveries = new DueLoop<DeliveryLease>(journal, {
    doing: "move a delivery on",
    channel: "deliveries",
    sweepMs: SWEEP_EVERY_MS,
    mostInHand: MAX_IN_HAND,
    claim: (most, inHand) => claimDeliveries(journal, { most, inHand: inHand.map(({ id }) => id), runId }),
    work: async (lease, cutOff) =>
      (await import("@/server/automation/delivery/advance")).advance(settings, journal, lease, cutOff),
  });
  deliveries.look();
  const requests = new DueLoop<string>(journal, {
    doing: "take up the request of a workflow's stage",
    channel: "actions",
    sweepMs: REQUEST_SWEEP_MS,
    mostInHand: MAX_IN_HAND,
    claim: (most) => claimRequests(journal, most, runId),
    work: async (request) =>
      (await import("@/server/automation/delivery/stage-requests")).takeRequest(journal, request),
  });
  requests.look();
  const watches =
    runId === undefined
      ? new DueLoop<Watch>(journal, {
          doing: "read a target for reverts",
          channel: "deliveries",
          sweepMs: WATCH_SWEEP_MS,
          mostInHand: 2,
          claim: (most) => claimWatches(journal, most),
          work: async (watch, cutOff) =>
            (await import("@/server/automation/delivery/reverts")).lookForReverts(settings, journal, watch, cutOff),
        })
      : undefined;
  // A held delivery also comes due by itself, so a failure here only delays it.
  const unlisten = journal.presence.on("holds", () => void wakeHeld(journal).catch(() => {}));
  return {
    async stop() {
      unlisten();
      await Promise.all([requests.stop(), deliveries.stop(), watches?.stop()]);
    },
  };
}
