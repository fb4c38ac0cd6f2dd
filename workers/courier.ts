import type { Journal } from "@/server/journal/journal";
import type { Settings } from "@/server/machine/settings";
import { claimDue, type Claim } from "@/server/webhooks/claims";
import { DueLoop } from "./due-loop";

const MAX_IN_HAND = 64;
const MAX_IN_HAND_PER_ENDPOINT = 4;

/** Sends what is due in the outbox. With `runId`, only what that run and its descendants put there. */
export function keepSending(settings: Settings, journal: Journal, runId?: string): DueLoop<Claim> {
  return new DueLoop<Claim>(journal, {
    doing: "work through the outbox",
    channel: "outbox",
    sweepMs: 1000,
    mostInHand: MAX_IN_HAND,
    claim: (most, inHand) => claimDue(journal.database.pool, { most, busy: busyEndpoints(inHand), runId }),
    async work(claim, cutOff) {
      // Most installations never send one, and a command should start fast.
      const { attempt } = await import("@/server/webhooks/attempt");
      await attempt(settings, journal.database, claim, cutOff);
    },
  });
}

function busyEndpoints(inHand: Claim[]): string[] {
  const endpoints = inHand.map(({ endpoint }) => endpoint.id);
  return endpoints.filter((id) => endpoints.filter((each) => each === id).length >= MAX_IN_HAND_PER_ENDPOINT);
}
