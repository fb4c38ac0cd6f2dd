import type { Journal } from "@/server/journal/journal";
import { readRun } from "@/server/journal/read";
import type { RunState } from "@/server/run/state";
import { currentRounds, resultsOf } from "@/server/workflow/state";

/** The other runs behind a workflow's result, or behind the stage that it offers for delivery. */
export interface Lineage {
  /** Of the workflow's text. */
  workflowDigest?: string;
  stages: {
    run: RunState;
    /** No later round has taken its place. */
    isCurrent: boolean;
    /** It handed on changed files. */
    isMaker: boolean;
  }[];
}

export async function lineageOf(journal: Journal, run: RunState): Promise<Lineage> {
  const read = async (id: string): Promise<RunState> =>
    readRun(journal, await journal.database.prisma.run.findUniqueOrThrow({ where: { id } }));
  const { workflow, contractDigest } = run.stage ? await read(run.stage.workflowId) : run;
  if (!workflow) return { stages: [] };
  const current = currentRounds(workflow).flatMap((round) => resultsOf(workflow, round).map(({ runId }) => runId));
  const rechecks = workflow.rechecks.filter(({ files }) => files.tree === run.tree).map(({ runId }) => runId);
  const stages: Lineage["stages"] = [];
  for (const [runId, { handsOn, baseTree }] of Object.entries(workflow.results)) {
    if (runId === run.runId) continue;
    const stage = await read(runId);
    const isCurrent = current.includes(runId) || rechecks.includes(runId);
    stages.push({ run: stage, isCurrent, isMaker: !stage.attested && handsOn.tree !== baseTree });
  }
  return { workflowDigest: contractDigest, stages };
}
