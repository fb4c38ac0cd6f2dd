import type { Prisma } from "@/server/database/generated/client";
import { crashPoint } from "@/server/machine/crash-points";
import type { ProposalResults } from "@/server/run/improvements";
import type { Split } from "@/server/run/trial";
import { openSealedSecrets } from "@/server/secrets/run-secrets";
import { startEval } from "../evals/start";
import { decideHeldIn, decideHeldOut, weigh, type Observed } from "./decide";
import { ofRound, storable, trialsLeft, trialsOn, type Loop } from "./loop";
import { scorePrediction } from "./prediction";
import { tamperingIn } from "./tampering";
import { bodyIn, resultsIn } from "./terms";

export const EVAL_OF = { mining: "miningEvalId", held_in: "heldInEvalId", held_out: "heldOutEvalId" } as const;

/** Starts the baseline and the candidates side by side. The eval exists exactly when its round names it. */
export async function startMeasuring(loop: Loop, stage: keyof typeof EVAL_OF): Promise<void> {
  const { settings, journal, projectId, row, terms, candidates, leftUsd } = loop;
  const { model, agent, judge, trials, concurrency } = terms;
  const secrets = await openSealedSecrets(
    { settings, database: journal.database, projectId },
    row.sealedSecrets,
    row.id,
  );
  const sides = [
    { label: `baseline v${row.baseline}`, harness: row.baseline },
    ...candidates.map(({ version }) => ({ label: `proposal v${version}`, harness: version! })),
  ];
  const request = {
    suite: row.suite,
    caseIds: terms.cases[stage === "mining" ? "held_in" : stage].map(({ id }) => id),
    variants: sides.map((side) => ({ ...side, model, agent })),
    trials,
    concurrency,
    judge,
    maxUsd: leftUsd === Infinity ? undefined : leftUsd,
    secrets: Object.fromEntries(secrets),
  };
  await startEval(loop, request, async (tx, evalId) => {
    const { count } = await tx.improvementRound.updateMany({
      where: { ...ofRound(loop), [EVAL_OF[stage]]: null },
      data: { [EVAL_OF[stage]]: evalId },
    });
    if (count === 0) throw new Error(`Another worker has gone on with ${row.id}.`);
    await tx.improvement.update({ where: { id: row.id }, data: { evalId } });
  });
  crashPoint("improvement.after_eval");
}

/** Stores what the finished eval says of each candidate, and moves the round on. */
export async function decide(loop: Loop, split: Split, evalId: string): Promise<void> {
  const { journal, terms, candidates, spent } = loop;
  const [baseline = [], ...sides] = await observe(loop, evalId);
  const weighed = sides.map((side) => weigh(baseline, side));
  const affordable = Math.floor(trialsLeft(loop) / trialsOn(loop, "held_out")) - 1;
  const decisions =
    split === "held_in"
      ? decideHeldIn(weighed, Math.min(terms.budget.looks - spent.looks, affordable))
      : weighed.map((each) => decideHeldOut(each, terms.budget.looks));

  const changes = candidates.map((proposal, at): Prisma.ProposalUpdateManyArgs => {
    const before = resultsIn(proposal);
    const decision = decisions[at]!;
    const results: ProposalResults = {
      splits: { ...before.splits, [split]: { evalId, variant: at + 1, ...weighed[at]!.result } },
      score: split === "held_in" ? scorePrediction(bodyIn(proposal)!.prediction, baseline, sides[at]!) : before.score,
    };
    const decided = "reason" in decision && { reason: storable(decision.reason), decidedAt: new Date() };
    return {
      where: { id: proposal.id, status: "evaluating" },
      data: { ...decision, ...decided, results: JSON.stringify(results) },
    };
  });
  crashPoint("improvement.before_decision");
  await journal.database.prisma.$transaction(async (tx) => {
    const { count } = await tx.improvementRound.updateMany({
      where: { ...ofRound(loop), stage: split },
      data: { stage: split === "held_in" ? "held_out" : "done" },
    });
    if (count > 0) for (const change of changes) await tx.proposal.updateMany(change);
  });
}

/** The trials of each variant. */
async function observe({ journal }: Loop, evalId: string): Promise<Observed[][]> {
  const rows = await journal.database.prisma.evalTrial.findMany({
    where: { evalId },
    orderBy: { place: "asc" },
    include: { case: { select: { name: true } } },
  });
  const sides: Observed[][] = [];
  for (const { case: of, ...trial } of rows) {
    const tampering = trial.runId === null ? undefined : await tamperingIn(journal, trial.runId);
    (sides[trial.variant] ??= []).push({ ...trial, caseKey: of.name, tampering });
  }
  return sides;
}
