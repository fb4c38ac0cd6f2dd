import { oneLine } from "@/server/base/visible";
import type { Prisma } from "@/server/database/generated/client";
import { outlastOutage } from "@/server/database/outlast";
import type { ActionAnswer, ActionRequest } from "@/server/workflow/events";
import type { Journal } from "./journal";
import { CHANNELS } from "./presence";
import { withSignals } from "./signals";

const WAIT_CHARACTERS = 500;

/** Puts a journalled request where the outside finds it. Doing it again after a crash changes nothing. */
export function postAction(journal: Journal, request: ActionRequest): Promise<void> {
  const { id, workflowId: runId, kind } = request;
  return outlastOutage(() =>
    withSignals(journal, runId, async ({ tx }) => {
      // Under the lock that a cancel takes, so the cancel is either found here or finds the row.
      const isCancelled = await tx.signal.findUnique({ where: { id: `cancel-${runId}` } });
      const wasCancelled = await tx.event.findFirst({ where: { runId, type: "run.cancelled" }, select: { seq: true } });
      if (isCancelled || wasCancelled) return;
      const { organisationId, projectId } = await tx.run.findUniqueOrThrow({ where: { id: runId } });
      const offeredRunId = kind === "deliver" ? request.runId : undefined;
      const row = { id, organisationId, projectId, runId, kind, request: JSON.stringify(request), offeredRunId };
      const { count } = await tx.workflowAction.createMany({ data: [row], skipDuplicates: true });
      if (count === 0) return;
      if (offeredRunId) await tx.run.update({ where: { id: offeredRunId }, data: { offered: true } });
      await tx.$executeRaw`UPDATE workflow_actions SET due_at = date_trunc('milliseconds', now()) WHERE id = ${id}`;
      await tx.$executeRaw`SELECT pg_notify(${CHANNELS.actions}, ${id})`;
    }),
  );
}

/** Signals what came of a request to its workflow. False when it has had its answer, or was withdrawn. */
export async function answerAction(journal: Journal, answer: ActionAnswer): Promise<boolean> {
  const id = answer.requestId;
  const row = await journal.database.prisma.workflowAction.findUnique({ where: { id } });
  if (!row) return false;
  return withSignals(journal, row.runId, async ({ tx, send }) => {
    if (!(await close(tx, { id }, "answered"))) return false;
    return send(`answer-${id}`, { type: "action.answered", ...answer });
  });
}

/** In the transaction of the workflow's cancel. */
export async function withdrawActions(tx: Prisma.TransactionClient, runId: string): Promise<void> {
  await close(tx, { runId }, "withdrawn");
}

/** Says what a person has to do before the request can go on, or with null that nobody has to. */
export async function waitForPerson({ database }: Journal, requestId: string, what: string | null): Promise<void> {
  const data = { waitsFor: what && oneLine(what, WAIT_CHARACTERS) };
  await database.prisma.workflowAction.updateMany({ where: { id: requestId, status: "pending" }, data });
}

async function close(
  tx: Prisma.TransactionClient,
  where: { id: string } | { runId: string },
  status: "answered" | "withdrawn",
): Promise<boolean> {
  const rows = await tx.workflowAction.updateManyAndReturn({
    where: { ...where, status: "pending" },
    data: { status, dueAt: null, waitsFor: null },
  });
  const offered = rows.flatMap(({ offeredRunId }) => offeredRunId ?? []);
  if (offered.length > 0)
    await tx.run.updateMany({ where: { id: { in: offered }, review: null }, data: { offered: false } });
  return rows.length > 0;
}
