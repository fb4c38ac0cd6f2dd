import type { Run } from "@/server/database/generated/client";
import type { RunSummary } from "@/server/run/summary";
import type { StageLine } from "@/server/workflow/view";
import type { Context } from "./trpc";

export interface WorkflowFacts {
  /** For a workflow: each stage in its last round, or each item of one with `for_each`. */
  stages?: StageLine[];
  /** What a person has to do before its action stages can go on. Absent when nobody has to. */
  waitsFor?: string[];
}

export async function workflowFactsOf({ journal }: Context, row: Run): Promise<WorkflowFacts> {
  if (row.workflow === null) return {};
  const { stages } = (JSON.parse(row.summary) as RunSummary).workflow ?? {};
  if (row.status === "finished") return { stages };
  const actions = await journal.database.prisma.workflowAction.findMany({
    where: { runId: row.id, status: "pending" },
    orderBy: { createdAt: "asc" },
  });
  const waitsFor = actions.flatMap(({ waitsFor: what }) => what ?? []);
  return { stages, ...(waitsFor.length > 0 && waitsFor.length === actions.length && { waitsFor }) };
}
