import type { Database } from "@/server/database/connect";

export const LABEL_MS: number = 3 * 60_000;
/** Past a label's own time limit, so that a claim runs out only when its process has died. */
const LABEL_CLAIMED = `label_due_at = now() + interval '${LABEL_MS + 60_000} milliseconds', label_tries = label_tries + 1`;
const RETURNING = `RETURNING run_id AS "runId", project_id AS "projectId", basis_seq AS "basisSeq", label_tries AS tries`;

/** Newest first, so that a long back-fill does not hold up today's runs. */
export async function claimIntake({ pool }: Database, most: number): Promise<{ runId: string }[]> {
  const { rows } = await pool.query<{ runId: string }>(
    `UPDATE diagnosis_intake SET due_at = now() + interval '30 seconds' WHERE run_id IN (
       SELECT run_id FROM diagnosis_intake WHERE due_at <= now() ORDER BY due_at DESC LIMIT $1 FOR UPDATE SKIP LOCKED
     ) RETURNING run_id AS "runId"`,
    [most],
  );
  return rows;
}

/** `basisSeq` and `tries` fence the write of the result. */
export interface LabelClaim {
  runId: string;
  projectId: string;
  basisSeq: number;
  tries: number;
}

export async function claimDueLabels({ pool }: Database, most: number): Promise<LabelClaim[]> {
  const { rows } = await pool.query<LabelClaim>(
    `UPDATE diagnoses SET ${LABEL_CLAIMED} WHERE run_id IN (
       SELECT run_id FROM diagnoses WHERE label_due_at <= now() ORDER BY label_due_at LIMIT $1 FOR UPDATE SKIP LOCKED
     ) ${RETURNING}`,
    [most],
  );
  return rows;
}

/** For a person who asks. Undefined while someone else has the claim. */
export async function claimLabel({ pool }: Database, runId: string): Promise<LabelClaim | undefined> {
  const { rows } = await pool.query<LabelClaim>(
    `UPDATE diagnoses SET ${LABEL_CLAIMED} WHERE run_id = $1 AND coalesce(label_due_at, now()) <= now() ${RETURNING}`,
    [runId],
  );
  return rows[0];
}

/** For another worker to take at once. */
export async function handBack({ pool }: Database, { runId, basisSeq, tries }: LabelClaim): Promise<void> {
  await pool.query(
    "UPDATE diagnoses SET label_due_at = now() WHERE run_id = $1 AND basis_seq = $2 AND label_tries = $3",
    [runId, basisSeq, tries],
  );
}
