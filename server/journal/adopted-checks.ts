import type { Database } from "@/server/database/connect";
import type { AdoptedChecks } from "@/server/run/lessons";

/** The checks that the project's lessons add to a run that starts now. */
export async function adoptedChecks({ pool }: Database, projectId: string): Promise<AdoptedChecks[]> {
  const { rows } = await pool.query<{ change: string }>(
    "SELECT change FROM lessons WHERE project_id = $1 AND step = 'check' AND withdrawn_at IS NULL ORDER BY number",
    [projectId],
  );
  return rows.map(({ change }) => JSON.parse(change) as AdoptedChecks);
}
