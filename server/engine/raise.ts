import { BelayError } from "@/server/base/errors";
import { newId } from "@/server/base/ids";
import { audit } from "@/server/database/audit";
import type { Run } from "@/server/database/generated/client";
import { refuseChild } from "@/server/journal/family";
import type { Journal } from "@/server/journal/journal";
import { requireUnpruned } from "@/server/journal/pruned";
import { readRun } from "@/server/journal/read";
import { withSignals } from "@/server/journal/signals";
import type { RaisedBudget } from "@/server/run/control";
import { decide } from "@/server/run/decide";
import type { RunEvent } from "@/server/run/events";
import { requireRaisable } from "@/server/run/raise";
import type { Actor } from "@/server/run/records";
import { leaseFinished } from "./lease-finished";

type RaiseEvent = Extract<RunEvent, { type: "budget.raised" }>;

/** Raises a live run's budgets, or reopens a run that one of them ended. `seq` is the last event before the raise. */
export async function raiseBudget(
  journal: Journal,
  row: Run,
  by: Actor,
  budget: RaisedBudget,
): Promise<{ reopened: boolean; seq: number }> {
  refuseChild(row, "given more budget");
  const event: RaiseEvent = { type: "budget.raised", by, budget };
  const run = await readRun(journal, row);
  requireRaisable(run, budget);
  const isSent = await withSignals(journal, row.id, async ({ tx, status, send }) => {
    if (status === "finished") return false;
    await audit(journal.database, tx, { target: row.id, ...budget });
    return send(newId("raise"), event);
  });
  if (!isSent) await reopen(journal, row.id, event);
  return { reopened: !isSent, seq: run.head.seq };
}

/** Under the lease that a review takes, so that a run is either reviewed or reopened. */
async function reopen(journal: Journal, runId: string, event: RaiseEvent): Promise<void> {
  const lease = await leaseFinished(journal, runId);
  let dueInMs: number | null = null;
  try {
    requireRaisable(lease.run, event.budget);
    await refuseRolledBack(journal, runId);
    lease.record(event);
    const [next] = decide(lease.run);
    if (next?.kind === "finish" && next.stop) {
      throw new BelayError("bad_input", `${runId} would stop again at once, so nothing changed. ${next.stop.detail}`);
    }
    await journal.database.prisma.$transaction(async (tx) => {
      await requireUnpruned(tx, runId, "it cannot go on");
      // Before the commit, so that a worker finds the run even if this process dies right after it.
      await tx.$executeRaw`UPDATE runs SET due_at = date_trunc('milliseconds', now()) WHERE id = ${runId}`;
    });
    dueInMs = 0;
    await lease.commit({ target: runId, ...event.budget, reopened: true });
  } finally {
    await lease.release(dueInMs);
  }
}

/** The run's own journal knows nothing of a rollback, so its agent and its verdict would count on what has been undone. */
async function refuseRolledBack({ database: { prisma } }: Journal, runId: string): Promise<void> {
  const rollback = await prisma.run.findFirst({
    where: {
      rollbackOf: runId,
      OR: [{ status: { not: "finished" } }, { effects: { some: { state: { not: "failed" } } } }],
    },
  });
  if (!rollback) return;
  throw new BelayError(
    "conflict",
    `${runId} cannot go on, because ${rollback.id} rolls its effects back. "belay fork ${runId}" goes on from its files.`,
  );
}
