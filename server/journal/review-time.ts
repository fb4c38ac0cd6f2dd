import type { Database } from "@/server/database/connect";

// A page reports the running total of its visit, so a report that is repeated, late or lost adds nothing twice.
const REPORT = `
  INSERT INTO review_visits (run_id, person_id, visit, active_ms)
  SELECT id, $2, $3, $4 FROM runs WHERE id = $1 AND review IS NULL
  ON CONFLICT (run_id, person_id, visit) DO UPDATE SET active_ms = greatest(review_visits.active_ms, excluded.active_ms)`;

export interface Visit {
  runId: string;
  personId: string;
  visit: string;
  activeMs: number;
}

/** Time after the review is not kept. */
export async function reportVisit({ pool }: Database, { runId, personId, visit, activeMs }: Visit): Promise<void> {
  await pool.query(REPORT, [runId, personId, visit, activeMs]);
}

/** The time of every visit by every person, plus `moreMs`. Undefined when there is neither. */
export async function reviewTimeOf({ prisma }: Database, runId: string, moreMs?: number): Promise<number | undefined> {
  const { _sum: sum } = await prisma.reviewVisit.aggregate({ where: { runId }, _sum: { activeMs: true } });
  return sum.activeMs === null ? moreMs : sum.activeMs + (moreMs ?? 0);
}
