import type { Database } from "@/server/database/connect";

export const REFLECTION_MS: number = 5 * 60_000;
/** Past the reflection's own time limit, so that a claim runs out only when its process has died. */
const CLAIMED = `due_at = now() + interval '${REFLECTION_MS + 60_000} milliseconds', state = 'working'`;
const RETURNING = `RETURNING run_id AS "runId", project_id AS "projectId", tries`;

export interface Claim {
  runId: string;
  projectId: string;
  /** With this one. It fences the write of the result. */
  tries: number;
}

export async function claimDue({ pool }: Database, most: number): Promise<Claim[]> {
  const { rows } = await pool.query<Claim>(
    `UPDATE reflections SET ${CLAIMED}, tries = tries + 1 WHERE run_id IN (
       SELECT run_id FROM reflections WHERE due_at <= now() ORDER BY due_at LIMIT $1 FOR UPDATE SKIP LOCKED
     ) ${RETURNING}`,
    [most],
  );
  return rows;
}

/** For a person who asks. Undefined when the run has its reflection, or is getting it. */
export async function claimRun({ pool }: Database, projectId: string, runId: string): Promise<Claim | undefined> {
  await pool.query(
    "INSERT INTO reflections (run_id, project_id, due_at) VALUES ($1, $2, now() + interval '1 minute') ON CONFLICT DO NOTHING",
    [runId, projectId],
  );
  const { rows } = await pool.query<Claim>(
    `UPDATE reflections SET ${CLAIMED}, tries = tries + 1
     WHERE run_id = $1 AND state <> 'done' AND (state <> 'working' OR due_at <= now()) ${RETURNING}`,
    [runId],
  );
  return rows[0];
}

/** For another worker to take at once. */
export async function handBack({ pool }: Database, { runId, tries }: Claim): Promise<void> {
  await pool.query(
    "UPDATE reflections SET state = 'queued', due_at = now() WHERE run_id = $1 AND tries = $2 AND state = 'working'",
    [runId, tries],
  );
}
