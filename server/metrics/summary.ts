import type { Database } from "@/server/database/connect";
import { stillPending } from "@/server/journal/approvals";
import { FOR_A_PERSON } from "@/server/run/effects";
import type { Verdict } from "@/server/run/records";

export interface MetricsSummary {
  /** Rollbacks are counted apart, because no agent works in them. A child counts in its parent. */
  runs: number;
  unfinished: number;
  verdicts: Record<Verdict, number>;
  /** Runs that were verified on their first attempt. */
  verifiedFirstAttempt: number;
  /** Times that an agent said "done" and verification then refuted it. */
  unsupportedClaims: number;
  /** By a person. */
  accepted: number;
  /** By the autonomy dial. Absent when there are none. */
  autoAccepted?: number;
  rejected: number;
  changesRequested: number;
  /** Finished runs that nobody has reviewed. */
  awaitingReview: number;
  pendingApprovals: number;
  /** Effects that wait for a person to say what became of them. */
  unknownEffects: number;
  rollbacks: number;
  /** `usd` covers only the runs whose price is known, and is null when there is none. */
  cost: { usd: number | null; unpricedRuns: number };
}

// One statement, so that a run which finishes meanwhile is counted once.
const TALLIES = `
  SELECT name, sum(value) AS value FROM (
    SELECT name, value FROM run_tallies WHERE organisation_id = $1
    UNION ALL SELECT name, value FROM runs, tallies_of(runs)
    WHERE organisation_id = $1 AND status <> 'finished' AND eval_id IS NULL
  ) AS tallies GROUP BY name`;

/** Finished runs are tallied in the commit that changes them, so only the unfinished ones are read. */
export async function summariseMetrics({ pool, prisma }: Database, organisationId: string): Promise<MetricsSummary> {
  const [{ rows }, pendingApprovals, unknownEffects] = await Promise.all([
    pool.query<{ name: string; value: number }>(TALLIES, [organisationId]),
    prisma.approval.count({ where: { ...stillPending(), run: { organisationId } } }),
    prisma.effect.count({ where: { state: { in: FOR_A_PERSON }, run: { organisationId } } }),
  ]);
  const tally = (name: string): number => rows.find((row) => row.name === name)?.value ?? 0;
  return {
    runs: tally("runs"),
    unfinished: tally("unfinished"),
    verdicts: {
      verified: tally("verified"),
      unverified: tally("unverified"),
      failed: tally("failed"),
      stopped: tally("stopped"),
    },
    verifiedFirstAttempt: tally("verified_first_attempt"),
    unsupportedClaims: tally("unsupported_claims"),
    accepted: tally("accepted") - tally("auto_accepted"),
    ...(tally("auto_accepted") > 0 && { autoAccepted: tally("auto_accepted") }),
    rejected: tally("rejected"),
    changesRequested: tally("changes_requested"),
    awaitingReview: tally("awaiting_review"),
    pendingApprovals,
    unknownEffects,
    rollbacks: tally("rollbacks"),
    cost: { usd: tally("priced") > 0 ? tally("usd") : null, unpricedRuns: tally("runs") - tally("priced") },
  };
}
