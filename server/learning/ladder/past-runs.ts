import type { Lesson as LessonRow, PrismaClient, RunDiagnosis } from "@/server/database/generated/client";
import type { Diagnosis } from "@/server/run/diagnosis";
import { checkNamesOf, RUNS_AFTER, type AdoptedChecks } from "@/server/run/lessons";
import type { RunSummary } from "@/server/run/summary";
import { patternKey as keyOf } from "../diagnosis/cluster";
import { catchUp } from "../diagnosis/intake";
import type { Acting } from "../evals/terms";

export type Reading = Pick<Acting, "journal" | "projectId">;

export interface PastFailure {
  patternKey: string;
  labelledBy: Diagnosis["labelledBy"]["kind"];
  /** The pattern that the rules gave it, whichever label stands. */
  byRules: string;
  /** The patterns whose adopted checks it failed. */
  caughtFor: string[];
}

export interface PastRun {
  /** Its contract's. */
  name: string;
  startedAt: Date;
  harnessVersion: number | undefined;
  lessonChecks: string[];
  /** Undefined for a run that did not fail. */
  failure: PastFailure | undefined;
}

type Diagnosed = Pick<RunDiagnosis, "cause" | "patternKey" | "labelledBy" | "startedAt"> & { byRules: Diagnosis };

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
  const ids = runs.map(({ id }) => id);
  // In this order, so that a run which is diagnosed meanwhile is in one of the two, and never passes for a success.
  const queued = new Set(
    (await prisma.diagnosisIntake.findMany({ where: { runId: { in: ids } } })).map(({ runId }) => runId),
  );
  const diagnoses = await diagnosesOf(prisma, ids);
  const guards = (await prisma.lesson.findMany({ where: { projectId, step: "check" } })).map((row) => ({
    ...row,
    names: checkNamesOf(JSON.parse(row.change) as AdoptedChecks),
  }));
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
    return { name, startedAt, harnessVersion, lessonChecks, failure: diagnosis && failureIn(diagnosis, guards) };
  });
}

/** A workflow or a `best_of` repeats the label that stands for its part, so the rules' own is looked up there. */
async function diagnosesOf(prisma: PrismaClient, ids: string[]): Promise<Map<string, Diagnosed>> {
  if (ids.length === 0) return new Map();
  const stored = await prisma.runDiagnosis.findMany({
    where: { runId: { in: ids } },
    select: { runId: true, cause: true, patternKey: true, labelledBy: true, byRules: true, startedAt: true },
  });
  const rows = stored.map((row) => ({ ...row, byRules: JSON.parse(row.byRules) as Diagnosis }));
  const relabelled = rows.flatMap(({ byRules }) =>
    byRules.labelledBy.kind === "rules" ? [] : (byRules.fromRunId ?? []),
  );
  const parts = await diagnosesOf(prisma, relabelled);
  return new Map(
    rows.map((row) => [row.runId, { ...row, byRules: parts.get(row.byRules.fromRunId ?? "")?.byRules ?? row.byRules }]),
  );
}

function failureIn(row: Diagnosed, guards: (LessonRow & { names: string[] })[]): PastFailure {
  const { patternKey, labelledBy, startedAt, byRules } = row;
  const failed = byRules.subjects.flatMap(({ kind, name }) => (kind === "check" ? name : []));
  const catching = guards.filter(
    ({ names, adoptedAt, withdrawnAt }) =>
      adoptedAt <= startedAt &&
      !(withdrawnAt && withdrawnAt <= startedAt) &&
      names.some((name) => failed.includes(name)),
  );
  return {
    patternKey,
    labelledBy: labelledBy === "rules" || labelledBy === "person" ? labelledBy : "model",
    byRules: keyOf(byRules),
    caughtFor: catching.map((guard) => guard.patternKey),
  };
}
