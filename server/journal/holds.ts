import type { Database } from "@/server/database/connect";
import { outlastOutage } from "@/server/database/outlast";
import type { RunEvent } from "@/server/run/events";
import type { HoldKind, HoldMark } from "@/server/run/holds";
import type { Actor } from "@/server/run/records";
import type { RunState } from "@/server/run/state";

export interface HoldRow {
  id: string;
  kind: HoldKind;
  projectId: string | null;
  project: string | null;
  workflow: string | null;
  placedBy: string;
  reason: string | null;
  since: Date;
}

/** For a query on `holds`, to give a `HoldRow`. */
export const HOLD_COLUMNS = `
  id, kind, project_id AS "projectId", (SELECT name FROM projects WHERE id = holds.project_id) AS project, workflow,
  placed_by AS "placedBy", reason, since`;

/** For a query on `holds`: it covers the project and the workflow that these two expressions give. */
export const covers = (project: string, workflow: string): string => `
  holds.organisation_id = (SELECT organisation_id FROM projects WHERE projects.id = ${project})
  AND coalesce(holds.project_id, ${project}) = ${project} AND (holds.workflow IS NULL OR holds.workflow = ${workflow})`;

/** The name of the workflow that the run with this id executes, or is a part of. Null for any other run. */
export const workflowOfRun = (runId: string): string => `(
  SELECT root.workflow FROM runs AS part JOIN runs AS root ON root.id = coalesce(part.root_id, part.id)
  WHERE part.id = ${runId})`;

// The lock makes whoever lifts a hold wait for this, so that no run is held by a hold that has gone.
const MEET = `
  WITH met AS (
    SELECT ${HOLD_COLUMNS} FROM holds WHERE kind = $3 AND ${covers("$2::text", workflowOfRun("$1::text"))} FOR KEY SHARE
  ), noted AS (INSERT INTO held_runs SELECT id, $1 FROM met ON CONFLICT DO NOTHING)
  SELECT * FROM met ORDER BY since`;

export function markOf({ id, kind, project, workflow }: HoldRow): HoldMark {
  const scope = workflow !== null ? "workflow" : project === null ? "organisation" : "project";
  return { id, kind, scope, project: project ?? undefined, workflow: workflow ?? undefined };
}

/** An event for each hold of this kind that covers the run and is news to it. The run is signalled when one is lifted. */
export async function meetHolds({ pool }: Database, run: RunState, kind: HoldKind): Promise<RunEvent[]> {
  const query = { name: "meet-holds", text: MEET, values: [run.runId, run.projectId, kind] };
  const { rows } = await outlastOutage(() => pool.query<HoldRow>(query));
  return rows
    .filter(({ id }) => !run.holds.some(({ hold }) => hold?.id === id))
    .map((row) => ({
      type: "run.paused",
      by: JSON.parse(row.placedBy) as Actor,
      reason: row.reason ?? undefined,
      hold: markOf(row),
    }));
}
