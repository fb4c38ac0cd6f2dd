import { BelayError } from "@/server/base/errors";
import type { Actor } from "@/server/run/records";
import { withdrawActions } from "./actions";
import { stillPending } from "./approvals";
import type { Journal } from "./journal";
import { withSignals } from "./signals";

/** Its approvals and actions are withdrawn in the same transaction, so no later answer counts. */
export function cancelRun(journal: Journal, runId: string, by: Actor, reason: string | undefined): Promise<void> {
  return withSignals(journal, runId, async ({ tx, status, send }) => {
    if (status === "finished") throw new BelayError("conflict", `${runId} has already finished, so nothing changed.`);
    await tx.approval.updateMany({ where: { runId, ...stillPending() }, data: { status: "withdrawn" } });
    await withdrawActions(tx, runId);
    await tx.$executeRaw`
      UPDATE runs SET cancelled = true
      WHERE id = ${runId} AND EXISTS (SELECT FROM runs AS child WHERE parent_id = ${runId} AND status <> 'finished')`;
    await send(`cancel-${runId}`, { type: "run.cancelled", by, reason });
  });
}
