import type { Database } from "@/server/database/connect";
import type { ImprovementRound } from "@/server/database/generated/client";
import { sum } from "../evals/statistics";
import { termsIn as evalTermsIn } from "../evals/terms";
import type { LoopRow } from "./terms";

export interface Spent {
  /** By the proposer and the trials, as far as prices are known. */
  usd: number;
  proposerUsd: number;
  /** Some request or trial had no known price, so `usd` is too low. */
  isUnpriced: boolean;
  /** Those that its evals have run or will run. */
  trials: number;
  looks: number;
}

function evalsOf(rounds: ImprovementRound[]): string[] {
  return rounds.flatMap((each) => [each.miningEvalId, each.heldInEvalId, each.heldOutEvalId].flatMap((id) => id ?? []));
}

/** From the rows of its evals and proposals, so no crash can part a payment from its count. */
export async function spentBy({ prisma }: Database, { rounds, proposals }: LoopRow): Promise<Spent> {
  const [groups, looked] = await Promise.all([
    prisma.evalTrial.groupBy({
      by: "state",
      where: { evalId: { in: evalsOf(rounds) } },
      _count: { _all: true, usd: true, runId: true },
      _sum: { spentUsd: true },
    }),
    prisma.eval.findMany({
      where: { id: { in: rounds.flatMap(({ heldOutEvalId }) => heldOutEvalId ?? []) } },
      select: { terms: true },
    }),
  ]);
  const tallies = groups.map(({ state, _count: { _all: trials, usd: priced, runId: begun }, _sum: { spentUsd } }) => ({
    trials: state === "skipped" ? begun : trials,
    usd: spentUsd ?? 0,
    isUnpriced: (state === "passed" || state === "failed") && priced < trials,
  }));
  const proposerUsd = sum(proposals.map(({ usd }) => usd ?? 0));
  return {
    usd: proposerUsd + sum(tallies.map(({ usd }) => usd)),
    proposerUsd,
    isUnpriced: proposals.some(({ usd }) => usd === null) || tallies.some(({ isUnpriced }) => isUnpriced),
    trials: sum(tallies.map(({ trials }) => trials)),
    looks: sum(looked.map((row) => evalTermsIn(row).variants.length - 1)),
  };
}
