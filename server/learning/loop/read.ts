import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import type { Database } from "@/server/database/connect";
import type { Improvement, Proposal } from "@/server/database/generated/client";
import { counted } from "@/server/receipt/figures";
import {
  ERROR_BUDGET,
  LOOP_STOP_WORDS,
  type Ground,
  type LoopStop,
  type PredictionScore,
  type ProposalBody,
  type ProposalStatus,
  type RoundStage,
  type SplitResult,
  type Weakness,
} from "@/server/run/improvements";
import type { Split } from "@/server/run/trial";
import { mean } from "../evals/statistics";
import { spentBy, type Spent } from "./spending";
import {
  ASKING,
  bodyIn,
  resultsIn,
  termsIn,
  weaknessesIn,
  type LoopBudget,
  type LoopRow,
  type LoopTerms,
} from "./terms";

export type ProposalRow = Proposal & { improvement: Improvement };

export interface ProposalView extends ProposalBody {
  id: string;
  projectId: string;
  improvementId: string;
  suite: string;
  round: number;
  proposer: string;
  scripted: LoopTerms["scripted"];
  status: ProposalStatus;
  /** Null unless it was refused or rejected. */
  ground: Ground | null;
  /** Null while it is evaluated. */
  reason: string | null;
  /** The harness version that it changes, and the draft that it made. A refused proposal has no draft. */
  baseline: number;
  version: number | null;
  splits: Partial<Record<Split, SplitResult>>;
  /** The held-out p must be this or less. */
  alpha: number;
  score: PredictionScore | null;
  /** What the proposer answered, when no proposal could be read from it. */
  reply: string | null;
  usd: number | null;
  createdAt: string;
  decidedAt: string | null;
}

export interface RoundView {
  number: number;
  stage: RoundStage;
  weaknesses: Weakness[];
  /** Only the first round has an eval for mining. Later ones also read the baseline's trials in `held_in`. */
  evals: Record<"mining" | Split, string | null>;
  proposals: ProposalView[];
}

export interface ImprovementSummary {
  id: string;
  projectId: string;
  suite: string;
  baseline: number;
  proposer: string;
  scripted: LoopTerms["scripted"];
  model: string | null;
  agent: string | null;
  author: string;
  status: "running" | "finished";
  stop: LoopStop | null;
  /** Why it ended, in words. */
  outcome: string | null;
  /** The latest round, its stage, and the latest eval. */
  round: number;
  stage: RoundStage;
  evalId: string | null;
  cases: Record<Split, number>;
  trials: number;
  budget: LoopBudget;
  spent: Spent;
  counts: Record<ProposalStatus, number>;
  createdAt: string;
  finishedAt: string | null;
}

export interface ImprovementView extends ImprovementSummary {
  rounds: RoundView[];
  /** The mean over the predictions that were scored. */
  score: number | null;
  /** What a reader must know before believing it. */
  notes: string[];
}

const NO_BODY: ProposalBody = {
  title: "No proposal",
  rationale: "",
  edits: [],
  evidence: [],
  prediction: { fixes: [], risks: [] },
};

export async function findProposal({ prisma }: Database, id: string): Promise<ProposalRow> {
  const row = await prisma.proposal.findFirst({
    where: { id, status: { not: ASKING } },
    include: { improvement: true },
  });
  if (row) return row;
  throw new BelayError("not_found", `There is no proposal "${oneLine(id)}". "belay proposals" lists them.`);
}

export function proposalView({ improvement, ...row }: ProposalRow): ProposalView {
  const { proposer, scripted, budget } = termsIn(improvement);
  const { splits = {}, score = null } = resultsIn(row);
  const body = bodyIn(row);
  return {
    id: row.id,
    projectId: row.projectId,
    improvementId: improvement.id,
    suite: improvement.suite,
    round: row.round,
    proposer,
    scripted,
    status: row.status as ProposalStatus,
    ground: row.ground as Ground | null,
    reason: row.reason,
    ...(body ?? NO_BODY),
    baseline: improvement.baseline,
    version: row.version,
    splits,
    alpha: ERROR_BUDGET / budget.looks,
    score,
    reply: body ? null : row.reply,
    usd: row.usd,
    createdAt: row.createdAt.toISOString(),
    decidedAt: row.decidedAt?.toISOString() ?? null,
  };
}

export async function summaryOf(database: Database, row: LoopRow): Promise<ImprovementSummary> {
  const { proposer, scripted, model, agent, author, cases, trials, budget } = termsIn(row);
  const round = row.rounds.at(-1)!;
  const stop = row.stop as LoopStop | null;
  const count = (status: ProposalStatus): number => row.proposals.filter((each) => each.status === status).length;
  return {
    id: row.id,
    projectId: row.projectId,
    suite: row.suite,
    baseline: row.baseline,
    proposer,
    scripted,
    model: model ?? null,
    agent: agent ?? null,
    author: author.name,
    status: row.finishedAt ? "finished" : "running",
    stop,
    outcome: stop && [LOOP_STOP_WORDS[stop], row.detail].filter(Boolean).join(" "),
    round: round.number,
    stage: round.stage as RoundStage,
    evalId: row.evalId,
    cases: { held_in: cases.held_in.length, held_out: cases.held_out.length },
    trials,
    budget,
    spent: await spentBy(database, row),
    counts: {
      refused: count("refused"),
      evaluating: count("evaluating"),
      rejected: count("rejected"),
      accepted: count("accepted"),
    },
    createdAt: row.createdAt.toISOString(),
    finishedAt: row.finishedAt?.toISOString() ?? null,
  };
}

export async function readLoop(database: Database, row: LoopRow): Promise<ImprovementView> {
  const proposals = row.proposals
    .filter(({ status }) => status !== ASKING)
    .map((each) => proposalView({ ...each, improvement: row }));
  const scores = proposals.flatMap(({ score }) => score?.value ?? []);
  const earlier = await database.prisma.improvement.count({
    where: {
      projectId: row.projectId,
      suite: row.suite,
      number: { lt: row.number },
      rounds: { some: { heldOutEvalId: { not: null } } },
    },
  });
  const reuse = `This suite's held-out cases were also used by ${counted(earlier, "earlier loop")}. The error budget holds for each loop alone, so add fresh cases from time to time.`;
  return {
    ...(await summaryOf(database, row)),
    rounds: row.rounds.map((round) => ({
      number: round.number,
      stage: round.stage as RoundStage,
      weaknesses: weaknessesIn(round),
      evals: { mining: round.miningEvalId, held_in: round.heldInEvalId, held_out: round.heldOutEvalId },
      proposals: proposals.filter((each) => each.round === round.number),
    })),
    score: scores.length > 0 ? mean(scores) : null,
    notes: earlier > 0 ? [reuse] : [],
  };
}
