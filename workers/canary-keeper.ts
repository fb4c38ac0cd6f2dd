import type { Journal } from "@/server/journal/journal";
import { claimDue, type Claim } from "@/server/learning/promotion/queue";
import { DueLoop } from "./due-loop";

/** Counts each run of a canary once it has finished or has been reviewed, and acts on the count. */
export function keepCountingCanaries(journal: Journal): DueLoop<Claim[]> {
  return new DueLoop<Claim[]>(journal, {
    doing: "count the runs of a canary",
    channel: "canaries",
    sweepMs: 15_000,
    mostInHand: 1,
    async claim() {
      const claims = await claimDue(journal.database);
      return claims.length > 0 ? [claims] : [];
    },
    work: async (claims) => (await import("@/server/learning/promotion/watch")).countRuns(journal, claims),
  });
}
