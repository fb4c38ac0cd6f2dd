import { awaitsDial } from "@/server/automation/autonomy/queue";
import type { Database } from "@/server/database/connect";
import type { Run } from "@/server/database/generated/client";
import type { RunSummary } from "@/server/run/summary";
import type { StageLine } from "@/server/workflow/view";
import type { Context } from "./trpc";

export interface WorkflowFacts {
  /** For a workflow: each stage in its last round, or each item of one with `for_each`. */
  stages?: StageLine[];
  /** What a person has to do before its action stages can go on. Absent when nobody has to. */
  waitsFor?: string[];
  /** For the run of a stage: a delivery waits for its review. */
  offered?: true;
}

export async function workflowFactsOf({ journal }: Context, row: Run): Promise<WorkflowFacts> {
  if (row.workflow === null) return row.offered ? { offered: true } : {};
  const { stages } = (JSON.parse(row.summary) as RunSummary).workflow ?? {};
  if (row.status === "finished") return { stages };
  if (await isActionMoving(journal.database, row.id)) return { stages };
  const actions = await journal.database.prisma.workflowAction.findMany({
    where: { runId: row.id, status: "pending" },
    orderBy: { createdAt: "asc" },
  });
  const waitsFor = actions.flatMap(({ waitsFor: what }) => what ?? []);
  return { stages, ...(waitsFor.length > 0 && waitsFor.length === actions.length && { waitsFor }) };
}

/** Asked in the order in which each hands on to the next, so that what a stage waits for is never out of date. */
async function isActionMoving(database: Database, runId: string): Promise<boolean> {
  const { workflowAction, delivery } = database.prisma;
  for (const { offeredRunId } of await workflowAction.findMany({ where: { runId, status: "pending" } })) {
    if (offeredRunId && (await awaitsDial(database, offeredRunId))) return true;
  }
  const isInHand = [{ woken: true, notBefore: null }, { leaseHolder: { not: null } }];
  return (await delivery.count({ where: { runs: { some: { runId } }, OR: isInHand } })) > 0;
}
