import type { Database } from "@/server/database/connect";
import { covers, workflowOfRun } from "@/server/journal/holds";

const STANDS = `
  SELECT FROM holds WHERE kind = $1 AND ${covers("$2::text", `coalesce($3::text, ${workflowOfRun("$4::text")})`)} LIMIT 1`;

/** Whether a stop switch covers the project. Ask at the last moment before sending anything. */
export async function holdsEffects({ pool }: Database, projectId: string): Promise<boolean> {
  return (await pool.query(STANDS, ["stop", projectId, null, null])).rowCount === 1;
}

/** Whether a pause covers the project, the saved workflow of this name, or the workflow that the run belongs to. */
export async function isPaused(
  { pool }: Database,
  { projectId, workflow, runId }: { projectId: string; workflow?: string | undefined; runId?: string | undefined },
): Promise<boolean> {
  return (await pool.query(STANDS, ["pause", projectId, workflow, runId])).rowCount === 1;
}
