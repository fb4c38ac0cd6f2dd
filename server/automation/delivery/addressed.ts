import type { Journal } from "@/server/journal/journal";
import { readOnFrom } from "@/server/journal/read";
import { resultRunOf, UNDER_WAY, type Delivery } from "@/server/run/delivery";
import { hasAgent } from "@/server/run/outside";
import type { RunState } from "@/server/run/state";
import { deliveryIn } from "./rows";

/** How a comment on a pull request asks for a follow-up. */
export const ADDRESSED: RegExp = /^\s*\/belay\b[:,]?\s*/i;

export function takesComments({ ask, request }: Delivery, run: RunState): boolean {
  return ask.kind === "result" && ask.terms.onReview !== "ignore" && (request !== undefined || hasAgent(run));
}

/** Whether a delivery that is under way takes up the comments on this pull request. */
export async function isFollowedUp(journal: Journal, connectionId: string, pullNumber: number): Promise<boolean> {
  const where = { connectionId, pullNumber, state: { in: UNDER_WAY } };
  const row = await journal.database.prisma.delivery.findFirst({ where });
  const delivery = row ? deliveryIn(row) : undefined;
  const runId = delivery && resultRunOf(delivery);
  return (
    delivery !== undefined &&
    runId !== undefined &&
    takesComments(delivery, await readOnFrom(journal, runId, undefined))
  );
}
