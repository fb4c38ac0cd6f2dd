import { RUNS_AFTER } from "@/server/run/lessons";
import type { RunSummary } from "@/server/run/summary";
import { catchUp } from "../diagnosis/intake";
import type { Acting } from "../evals/terms";
import type { Count } from "./outcome";

export type Reading = Pick<Acting, "journal" | "projectId">;

export interface PastRun {
  /** Its contract's. */
  name: string;
  startedAt: Date;
  harnessVersion: number | undefined;
  lessonChecks: string[];
  /** Undefined for a run that did not fail. */
  patternKey: string | undefined;
}

/** The latest finished runs that someone started and an agent worked on, newest first. */
export async function pastRuns({ journal, projectId }: Reading): Promise<PastRun[]> {
  const { prisma } = journal.database;
  await catchUp(journal, projectId);
  const runs = await prisma.run.findMany({
    where: { projectId, status: "finished", parentId: null, evalId: null, rollbackOf: null, forDelivery: null },
    select: { id: true, createdAt: true, summary: true },
    orderBy: { number: "desc" },
    take: RUNS_AFTER,
  });
  const where = { runId: { in: runs.map(({ id }) => id) } };
  // In this order, so that a run which is diagnosed meanwhile is in one of the two, and never passes for a success.
  const queued = new Set((await prisma.diagnosisIntake.findMany({ where })).map(({ runId }) => runId));
  const rows = await prisma.runDiagnosis.findMany({ where, select: { runId: true, cause: true, patternKey: true } });
  const diagnoses = new Map(rows.map((row) => [row.runId, row]));
  return runs.flatMap(({ id, createdAt: startedAt, summary }) => {
    const {
      name,
      model,
      agent,
      workflow,
      bestOf,
      harnessVersion,
      lessonChecks = [],
    } = JSON.parse(summary) as RunSummary;
    const diagnosis = diagnoses.get(id);
    const isAttested = !(model ?? agent ?? workflow ?? bestOf);
    if (isAttested || queued.has(id) || diagnosis?.cause === "infrastructure") return [];
    return { name, startedAt, harnessVersion, lessonChecks, patternKey: diagnosis?.patternKey };
  });
}

export function countOf(patternKey: string, runs: PastRun[]): Count {
  const failures = runs.filter((run) => run.patternKey === patternKey).length;
  const otherFailures = runs.filter((run) => run.patternKey !== undefined).length - failures;
  return { runs: runs.length, failures, otherFailures };
}
