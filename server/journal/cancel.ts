import { BelayError } from "@/server/base/errors";
import type { Actor } from "@/server/run/records";
import { stillPending } from "./approvals";
import type { Journal } from "./journal";
import { withSignals } from "./signals";

const signalId = (runId: string): string => `cancel-${runId}`;

/** Its approvals are withdrawn in the same transaction, so no later answer counts. */
export function cancelRun(journal: Journal, runId: string, by: Actor, reason: string | undefined): Promise<void> {
  return withSignals(journal, runId, async ({ tx, status, send }) => {
    if (status === "finished") throw new BelayError("conflict", `${runId} has already finished, so nothing changed.`);
    await tx.approval.updateMany({ where: { runId, ...stillPending() }, data: { status: "withdrawn" } });
    await send(signalId(runId), { type: "run.cancelled", by, reason });
  });
}

/** Calls `onCancel` when a cancel waits for the run's lease holder. Returns the function that stops watching. */
export function watchForCancel({ database, presence }: Journal, runId: string, onCancel: () => void): () => void {
  return presence.on("due", (id) => {
    if (id !== undefined && id !== runId) return;
    database.prisma.signal.count({ where: { id: signalId(runId) } }).then(
      (count) => count > 0 && onCancel(),
      // Presence calls again once the database is back.
      () => {},
    );
  });
}
