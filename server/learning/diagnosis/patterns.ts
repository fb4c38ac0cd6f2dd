import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import type { Database } from "@/server/database/connect";
import type { RunDiagnosis } from "@/server/database/generated/client";
import type { Cause, Diagnosis, Failure, LabelCounts, Scope, Trait } from "@/server/run/diagnosis";
import { commonTraits } from "./cluster";
import { standingIn } from "./labels";

/** What a pattern's runs share is counted over this many of the latest. */
const RUNS_COMPARED = 200;
const MAX_TRAITS = 12;

/** Which diagnoses to read. These readers see what is stored: `catchUp` first, for what has only just happened. */
export interface Selection {
  projectId: string;
  /** Default `work`. */
  scope?: Scope | undefined;
  /** Of the run's finish. */
  since?: Date | undefined;
  key?: string | undefined;
  /** Default: any. `agent` is any but `infrastructure`. */
  cause?: Cause | "agent" | undefined;
}

export interface Pattern {
  key: string;
  cause: Cause;
  signature: string;
  runs: number;
  labels: LabelCounts;
  firstAt: string;
  lastAt: string;
}

export interface DiagnosedRun extends Diagnosis {
  runId: string;
  /** The contract's. */
  name: string;
  scope: Scope;
  failure: Failure;
  patternKey: string;
  startedAt: string;
  /** When it finished. */
  at: string;
}

export interface DayCount {
  /** In UTC, such as 2026-03-01. */
  day: string;
  cause: Cause;
  runs: number;
  labels: LabelCounts;
}

const SELECTED = `
  FROM diagnoses WHERE project_id = $1 AND scope = $2 AND at >= coalesce($3::timestamptz, '-infinity')
    AND ($4::text IS NULL OR pattern_key = $4)
    AND ($5::text IS NULL OR cause = $5 OR ($5 = 'agent' AND cause <> 'infrastructure'))`;
const COUNTS = `count(*)::int AS runs, json_build_object(
  'model', count(*) FILTER (WHERE labelled_by IN ('model', 'scripted')),
  'scripted', count(*) FILTER (WHERE labelled_by = 'scripted'),
  'person', count(*) FILTER (WHERE labelled_by = 'person')) AS labels`;

function valuesOf({ projectId, scope = "work", since, key, cause }: Selection): unknown[] {
  return [projectId, scope, since ?? null, key ?? null, cause ?? null];
}

/** The largest first. */
export async function listPatterns(
  { pool }: Database,
  selection: Selection,
  { skip = 0, take = 200 }: { skip?: number; take?: number } = {},
): Promise<Pattern[]> {
  const { rows } = await pool.query<Omit<Pattern, "firstAt" | "lastAt"> & { first: Date; last: Date }>(
    `SELECT pattern_key AS key, cause, signature, ${COUNTS}, min(at) AS first, max(at) AS last ${SELECTED}
     GROUP BY pattern_key, cause, signature ORDER BY runs DESC, last DESC, key OFFSET $6 LIMIT $7`,
    [...valuesOf(selection), skip, take],
  );
  return rows.map(({ first, last, ...rest }) => ({
    ...rest,
    firstAt: first.toISOString(),
    lastAt: last.toISOString(),
  }));
}

export async function findPattern(database: Database, selection: Selection & { key: string }): Promise<Pattern> {
  const [pattern] = await listPatterns(database, selection);
  if (pattern) return pattern;
  const message = `No run here has the pattern "${oneLine(selection.key, 40)}". "belay patterns" lists them.`;
  throw new BelayError("not_found", message);
}

export async function countByDay({ pool }: Database, selection: Selection): Promise<DayCount[]> {
  const { rows } = await pool.query<DayCount>(
    `SELECT to_char(at AT TIME ZONE 'UTC', 'YYYY-MM-DD') AS day, cause, ${COUNTS} ${SELECTED} GROUP BY 1, 2 ORDER BY 1, 2`,
    valuesOf(selection),
  );
  return rows;
}

/** One pattern's rows, newest first. `before` is a row's `number`. */
export function rowsOfPattern(
  { prisma }: Database,
  { projectId, scope = "work", since, key }: Selection & { key: string },
  { before, take = RUNS_COMPARED }: { before?: bigint | undefined; take?: number } = {},
): Promise<RunDiagnosis[]> {
  const where = { projectId, scope, patternKey: key, ...(since && { at: { gte: since } }) };
  return prisma.runDiagnosis.findMany({
    where: { ...where, ...(before !== undefined && { number: { lt: before } }) },
    orderBy: { number: "desc" },
    take,
  });
}

export function diagnosedRunOf(row: RunDiagnosis): DiagnosedRun {
  return {
    runId: row.runId,
    name: traitsIn(row).find(({ kind }) => kind === "contract")?.name ?? row.runId,
    scope: row.scope as Scope,
    failure: row.failure as Failure,
    patternKey: row.patternKey,
    startedAt: row.startedAt.toISOString(),
    at: row.at.toISOString(),
    ...standingIn(row),
  };
}

/** What two or more of these runs have in common, or all that is known of a lone one. */
export function sharedBy(rows: RunDiagnosis[]): (Trait & { runs: number })[] {
  const traits = commonTraits<Trait>(rows.map((row) => [...standingIn(row).subjects, ...traitsIn(row)]));
  return traits.filter(({ runs }) => runs >= Math.min(2, rows.length)).slice(0, MAX_TRAITS);
}

function traitsIn({ traits }: RunDiagnosis): Trait[] {
  return JSON.parse(traits) as Trait[];
}
