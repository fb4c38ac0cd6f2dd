import { UNDER_WAY } from "@/server/run/delivery";
import type { Connection } from "./connect";
import { seeDelivered } from "./delivering";
import { httpStatusOf } from "./exit";

/** Counts the runs that have changed, unless a server's workers do. */
export async function countForCanaries({ journal }: Connection): Promise<void> {
  if (journal) await (await import("@/server/learning/promotion/watch")).countDueRuns(journal);
}

/** Does what a review means for a canary and for the run's deliveries, unless a server's workers do. True when the run has a delivery under way. */
export async function seeReviewThrough(
  connection: Connection,
  runId: string,
  quiet: boolean = false,
): Promise<boolean> {
  const since = new Date().toISOString();
  await countForCanaries(connection);
  const { items } = await connection.api.delivery.list.query({ runId }).catch((error: unknown) => {
    // A server from before deliveries has no such procedure.
    if (httpStatusOf(error) === 404) return { items: [] };
    throw error;
  });
  const isUnderWay = items.some(({ state }) => UNDER_WAY.includes(state));
  if (isUnderWay && connection.journal) {
    const work = await (await import("./verbs/run")).workerIfAlone(connection);
    await seeDelivered(connection, work, runId, { quiet, since });
  }
  return isUnderWay;
}
