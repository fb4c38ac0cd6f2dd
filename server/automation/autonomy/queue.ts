import type { Database } from "@/server/database/connect";
import { covers, workflowOfRun } from "@/server/journal/holds";

/** A run that waits for the dial. */
export interface Waiting {
  runId: string;
  projectId: string;
}

// Accepting makes a branch and lets a merge go ahead, so a pause and the stop switch both put it off.
const IS_DUE = `
  due_at <= now()
  AND NOT EXISTS (SELECT FROM holds WHERE ${covers("decision.project_id", workflowOfRun("decision.run_id"))})`;

const DUE = `
  SELECT "runId", "projectId" FROM (
    SELECT DISTINCT ON (project_id) run_id AS "runId", project_id AS "projectId", number FROM dial_decisions AS decision
    WHERE ${IS_DUE} AND project_id <> ALL($2::text[])
      AND ($3::text IS NULL OR run_id = $3 OR run_id IN (SELECT id FROM runs WHERE root_id = $3))
    ORDER BY project_id, number
  ) AS firsts ORDER BY number LIMIT $1`;

/** The oldest of each project that is not `busy`. With `runId`, only that run and its descendants. */
export async function dueDecisions(
  { pool }: Database,
  { most, busy, runId }: { most: number; busy: string[]; runId?: string | undefined },
): Promise<Waiting[]> {
  return (await pool.query<Waiting>(DUE, [most, busy, runId])).rows;
}

/** Whether the dial is about to look at the run. */
export async function awaitsDial({ pool }: Database, runId: string): Promise<boolean> {
  const text = `SELECT FROM dial_decisions AS decision WHERE run_id = $1 AND ${IS_DUE}`;
  return (await pool.query({ name: "awaits-dial", text, values: [runId] })).rowCount === 1;
}
