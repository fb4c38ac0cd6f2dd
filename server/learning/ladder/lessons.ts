import type { Lesson as LessonRow } from "@/server/database/generated/client";
import { resolveHarness } from "@/server/journal/harness";
import { checkNamesOf, type AdoptedChecks, type Step } from "@/server/run/lessons";
import type { PolicyLayer } from "@/server/run/rights";
import type { InProject } from "../evals/terms";
import type { Replay } from "../replay";
import type { Before } from "./outcome";
import type { PastRun } from "./past-runs";

/** What an adoption did. */
export type Change =
  | { kind: "harness"; version: number; path: string }
  | ({ kind: "checks" } & AdoptedChecks)
  | { kind: "policy"; version: number; rules: string[]; replay: Replay["totals"] };

export interface Lesson extends Omit<LessonRow, "step" | "change" | "before"> {
  step: Step;
  change: Change;
  before: Before;
  /** A run that starts now gets it. */
  isInForce: boolean;
  /** The run started after the adoption, and got what it changed. */
  reached(run: PastRun): boolean;
}

type Reach = Pick<Lesson, "isInForce" | "reached">;

/** A rollback of the harness or an edit of the policy ends a lesson without touching its row, so both are looked up. */
export async function lessonsOf(project: InProject, rows: LessonRow[]): Promise<Lesson[]> {
  const lessons: Lesson[] = [];
  for (const row of rows) {
    const { adoptedAt, withdrawnAt } = row;
    const change = JSON.parse(row.change) as Change;
    const { isInForce, reached } = await reachOf(project, change);
    lessons.push({
      ...row,
      step: row.step as Step,
      change,
      before: JSON.parse(row.before) as Before,
      isInForce: isInForce && !withdrawnAt,
      reached: (run) => run.startedAt >= adoptedAt && !(withdrawnAt && run.startedAt >= withdrawnAt) && reached(run),
    });
  }
  return lessons;
}

async function reachOf(project: InProject, change: Change): Promise<Reach> {
  const { database, projectId } = project;
  switch (change.kind) {
    case "harness": {
      const holders = await database.prisma.harnessVersion.findMany({
        where: { projectId, number: { gte: change.version }, manifest: { contains: JSON.stringify(change.path) } },
        select: { number: true },
      });
      const holds = (version: number | undefined): boolean => holders.some(({ number }) => number === version);
      return { isInForce: holds(await resolveHarness(project)), reached: (run) => holds(run.harnessVersion) };
    }
    case "checks":
      return {
        isInForce: true,
        reached: (run) => checkNamesOf(change).every((name) => run.lessonChecks.includes(name)),
      };
    case "policy": {
      const versions = await database.prisma.policyVersion.findMany({
        where: { ownerId: projectId, version: { gte: change.version } },
        select: { layer: true, savedAt: true },
        orderBy: { version: "desc" },
      });
      const periods = versions.map(({ layer, savedAt }) => {
        const { rules } = JSON.parse(layer) as PolicyLayer;
        return { savedAt, holds: change.rules.every((name) => rules.some((rule) => rule.name === name)) };
      });
      return {
        isInForce: periods[0]?.holds ?? false,
        reached: (run) => periods.find(({ savedAt }) => savedAt <= run.startedAt)?.holds ?? false,
      };
    }
  }
}
