import type { Database } from "@/server/database/connect";
import type { SavedWorkflow } from "./versions";

type Slice = { skip: number; take: number };
type Dated<Row> = Omit<Row, "savedAt"> & { savedAt: Date };
type Newest = Pick<SavedWorkflow, "name" | "version" | "text" | "savedBy" | "savedAt">;

export interface ListedVersion extends Pick<SavedWorkflow, "version" | "digest" | "savedBy" | "savedAt"> {
  /** Of this text, whichever way it was started. */
  runs: number;
}

const NEWEST = `
  SELECT DISTINCT ON (name) name, version, text, saved_by AS "savedBy", saved_at AS "savedAt"
  FROM workflow_versions WHERE project_id = $1 ORDER BY name, version DESC OFFSET $2 LIMIT $3`;

const VERSIONS = `
  SELECT version, digest, saved_by AS "savedBy", saved_at AS "savedAt",
    (SELECT count(*)::int FROM runs JOIN contract_versions AS text ON text.id = contract_version_id
     WHERE runs.project_id = $1 AND workflow = saved.name AND text.digest = saved.digest) AS runs
  FROM workflow_versions AS saved WHERE project_id = $1 AND name = $4 ORDER BY version DESC OFFSET $2 LIMIT $3`;

const LATEST_RUNS = `
  SELECT latest.id FROM unnest($2::text[]) AS name, LATERAL (
    SELECT id FROM runs WHERE project_id = $1 AND workflow = name AND eval_id IS NULL ORDER BY number DESC LIMIT $3
  ) AS latest`;

/** The newest version of each, by name. */
export async function listWorkflows({ pool }: Database, projectId: string, { skip, take }: Slice): Promise<Newest[]> {
  return (await pool.query<Dated<Newest>>(NEWEST, [projectId, skip, take])).rows.map(withIsoTime);
}

/** Newest first. A name that was never saved has none. */
export async function listWorkflowVersions(
  { pool }: Database,
  projectId: string,
  name: string,
  { skip, take }: Slice,
): Promise<ListedVersion[]> {
  return (await pool.query<Dated<ListedVersion>>(VERSIONS, [projectId, skip, take, name])).rows.map(withIsoTime);
}

export async function latestRunIds(
  { pool }: Database,
  projectId: string,
  names: string[],
  each: number,
): Promise<string[]> {
  return (await pool.query<{ id: string }>(LATEST_RUNS, [projectId, names, each])).rows.map(({ id }) => id);
}

function withIsoTime<Row extends { savedAt: Date }>(row: Row): Omit<Row, "savedAt"> & { savedAt: string } {
  return { ...row, savedAt: row.savedAt.toISOString() };
}
