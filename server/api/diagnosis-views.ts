import type { Run, RunDiagnosis } from "@/server/database/generated/client";
import { diagnosedRunOf, type DiagnosedRun } from "@/server/learning/diagnosis/patterns";
import type { Diagnosis } from "@/server/run/diagnosis";
import type { RunSummary } from "@/server/run/summary";
import type { Context } from "./trpc";

/** What `diagnoses.get` returns, and `belay diagnose --json` prints. */
export interface DiagnosisView {
  runId: string;
  projectId: string;
  diagnosis: DiagnosedRun | null;
  /** Why there is none. */
  absence: string | null;
  /** How many runs of its scope have its pattern, itself included. */
  runsAlike: number;
  /** The labels that stand behind a person's or a model's, the latest first. */
  replaces: Diagnosis[];
  /** Null when the project has no labeller. `note` says why its last try gave no label. */
  labeller: { model: string; isAtWork: boolean; note: string | null; usd: number | null } | null;
}

export async function diagnosisView(ctx: Context, run: Run, row: RunDiagnosis | null): Promise<DiagnosisView> {
  const { prisma } = ctx.journal.database;
  const { id: runId, projectId } = run;
  if (!row)
    return { runId, projectId, diagnosis: null, absence: absenceOf(run), runsAlike: 0, replaces: [], labeller: null };
  const { patternKey, scope, byPerson, byModel, byRules, labelDueAt, labelNote: note, labelUsd: usd } = row;
  const [runsAlike, labeller] = await Promise.all([
    prisma.runDiagnosis.count({ where: { projectId, patternKey, scope } }),
    prisma.labeller.findFirst({ where: { projectId }, select: { model: true } }),
  ]);
  const labels = [byPerson, byModel, byRules].flatMap((label) => (label ? [JSON.parse(label) as Diagnosis] : []));
  return {
    runId,
    projectId,
    diagnosis: diagnosedRunOf(row),
    absence: null,
    runsAlike,
    replaces: labels.slice(1),
    labeller: labeller && { model: labeller.model, isAtWork: labelDueAt !== null, note, usd },
  };
}

function absenceOf({ summary, status, verdict }: Run): string {
  if ((JSON.parse(summary) as RunSummary).trial?.split === "held_out")
    return "It is a held-out trial, which nothing may learn from.";
  return status === "finished" ? `It ended ${verdict}, and nobody has rejected or reverted it.` : `It is ${status}.`;
}
