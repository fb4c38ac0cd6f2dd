import type { Database } from "@/server/database/connect";
import type { Prisma } from "@/server/database/generated/client";
import { validContract } from "@/server/engine/start";
import { pinnedIn, termsIn } from "./terms";

/** Less than this buys no useful reply. */
export const LEAST_USD = 0.001;

export const STOP_DETAILS = {
  cancelled: "The eval was cancelled.",
  usd: "The eval met its cap on spend.",
} as const;
export type EvalStop = keyof typeof STOP_DETAILS;

/**
 * Marks as running the next trials that the caps leave room for, or finishes the eval. It holds the eval's row, so
 * workers that do this at once cannot pass a cap between them.
 */
export function schedule({ prisma }: Database, evalId: string): Promise<void> {
  return prisma.$transaction(async (tx) => {
    await tx.$executeRaw`SELECT 1 FROM evals WHERE id = ${evalId} FOR NO KEY UPDATE`;
    const row = await tx.eval.findUniqueOrThrow({ where: { id: evalId } });
    if (row.finishedAt) return;
    const { concurrency, maxUsd } = termsIn(row);
    const load = await loadOf(tx, evalId);
    let { running } = load;
    let leftUsd = (maxUsd ?? Infinity) - load.usd;
    let stop = row.stop as EvalStop | null;

    const next = await tx.evalTrial.findMany({
      where: { evalId, state: "waiting" },
      orderBy: { place: "asc" },
      take: Math.max(0, concurrency - running),
      include: { case: true },
    });
    for (const [index, trial] of (stop ? [] : next).entries()) {
      let allowedUsd: number | null = null;
      if (maxUsd !== undefined) {
        const own = validContract(pinnedIn(trial.case).contractText).budget.usd;
        const wanted = own ?? Math.max(LEAST_USD, leftUsd / (next.length - index));
        // What those under way leave of their parts may make room.
        if (wanted > leftUsd + 1e-9 && running > 0) break;
        if (leftUsd < LEAST_USD) {
          stop = "usd";
          break;
        }
        allowedUsd =
          own !== undefined && own <= leftUsd + 1e-9 ? own : Math.floor(Math.min(wanted, leftUsd) * 1e6) / 1e6;
        leftUsd -= allowedUsd;
      }
      await tx.evalTrial.updateMany({ where: { evalId, place: trial.place }, data: { state: "running", allowedUsd } });
      running++;
    }

    if (stop) {
      const data = { state: "skipped", detail: STOP_DETAILS[stop] };
      await tx.evalTrial.updateMany({ where: { evalId, state: "waiting" }, data });
    }
    if (running > 0) return;
    await tx.eval.update({
      where: { id: evalId },
      data: { stop, finishedAt: new Date(), dueAt: null, sealedSecrets: null },
    });
  });
}

/** In one statement, so that a trial which is settled meanwhile counts once. */
async function loadOf(tx: Prisma.TransactionClient, evalId: string): Promise<{ running: number; usd: number }> {
  const [load] = await tx.$queryRaw<{ running: number; usd: number }[]>`
    SELECT count(*) FILTER (WHERE state = 'running')::int AS running, sum(spent_usd + coalesce(allowed_usd, 0)) AS usd
    FROM eval_trials WHERE eval_id = ${evalId}`;
  return load!;
}
