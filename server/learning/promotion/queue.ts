import type { Database } from "@/server/database/connect";

const RUNS_A_CLAIM = 50;

const CLAIM = `
  UPDATE canary_runs SET due_at = now() + interval '20 seconds', claim = claim + 1 WHERE run_id IN (
    SELECT run_id FROM canary_runs WHERE due_at <= now() ORDER BY due_at LIMIT ${RUNS_A_CLAIM} FOR UPDATE SKIP LOCKED)
  RETURNING run_id AS "runId", canary_id AS "canaryId", claim`;

/** A run of a canary that has changed since it was last counted. */
export interface Claim {
  runId: string;
  canaryId: string;
  claim: number;
}

export async function claimDue({ pool }: Database): Promise<Claim[]> {
  return (await pool.query<Claim>(CLAIM)).rows;
}
