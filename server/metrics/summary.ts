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
  accepted: number;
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

export async function summariseMetrics({ prisma }: Database, organisationId: string): Promise<MetricsSummary> {
  const [groups, pendingApprovals, unknownEffects, rollbacks] = await Promise.all([
    prisma.run.groupBy({
      by: ["verdict", "review", "attempts"],
      where: { organisationId, rollbackOf: null, parentId: null },
      _count: { _all: true, usd: true },
      _sum: { usd: true, unsupportedClaims: true },
    }),
    prisma.approval.count({ where: { ...stillPending(), run: { organisationId } } }),
    prisma.effect.count({ where: { state: { in: FOR_A_PERSON }, run: { organisationId } } }),
    prisma.run.count({ where: { organisationId, rollbackOf: { not: null } } }),
  ]);
  type Group = (typeof groups)[number];
  const total = (value: (group: Group) => number): number => groups.reduce((sum, group) => sum + value(group), 0);
  const count = (matches: (group: Group) => boolean): number =>
    total((group) => (matches(group) ? group._count._all : 0));
  const withVerdict = (verdict: Verdict | null): number => count((group) => group.verdict === verdict);
  const runs = count(() => true);
  const pricedRuns = total((group) => group._count.usd);
  return {
    runs,
    unfinished: withVerdict(null),
    verdicts: {
      verified: withVerdict("verified"),
      unverified: withVerdict("unverified"),
      failed: withVerdict("failed"),
      stopped: withVerdict("stopped"),
    },
    verifiedFirstAttempt: count(({ verdict, attempts }) => verdict === "verified" && attempts === 1),
    unsupportedClaims: total((group) => group._sum.unsupportedClaims ?? 0),
    accepted: count(({ review }) => review === "accepted"),
    rejected: count(({ review }) => review === "rejected"),
    changesRequested: count(({ review }) => review === "changes_requested"),
    awaitingReview: count(({ verdict, review }) => verdict !== null && review === null),
    pendingApprovals,
    unknownEffects,
    rollbacks,
    cost: { usd: pricedRuns > 0 ? total((group) => group._sum.usd ?? 0) : null, unpricedRuns: runs - pricedRuns },
  };
}
