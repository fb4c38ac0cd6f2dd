import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import type { Database } from "@/server/database/connect";
import type { Improvement, ImprovementRound, Proposal } from "@/server/database/generated/client";
import type { ProposalBody, ProposalResults, Weakness } from "@/server/run/improvements";
import type { Actor } from "@/server/run/records";
import type { Split } from "@/server/run/trial";

export interface LoopBudget {
  rounds: number;
  /** In each round. */
  proposals: number;
  /** How many proposals may be tried on the held-out cases. They share the error budget. */
  looks: number;
  maxTrials: number;
  /** Over the proposer and the trials. */
  maxUsd: number | null;
}

/** All that is fixed when a loop starts. */
export interface LoopTerms {
  author: Actor;
  proposer: string;
  /** The proposer's window. */
  proposerTokens: number;
  cases: Record<Split, { id: string; name: string }[]>;
  /** Of each case and side. */
  trials: number;
  concurrency: number;
  model?: string | undefined;
  agent?: string | undefined;
  judge?: string | undefined;
  budget: LoopBudget;
  /** Whether a replay file plays the proposer, and the agent of any case. */
  scripted: { proposer: boolean; trials: boolean };
}

export type LoopRow = Improvement & { rounds: ImprovementRound[]; proposals: Proposal[] };

/** The status of a proposal whose reply has not been ruled on. Nobody is shown one. */
export const ASKING = "asking";

export const WHOLE_LOOP = {
  rounds: { orderBy: { number: "asc" } },
  proposals: { orderBy: { number: "asc" } },
} as const;

export async function findLoop({ prisma }: Database, id: string): Promise<LoopRow> {
  const row = await prisma.improvement.findFirst({ where: { id }, include: WHOLE_LOOP });
  if (row) return row;
  throw new BelayError("not_found", `There is no improvement "${oneLine(id)}". "belay improvements" lists them.`);
}

export function termsIn({ terms }: Pick<Improvement, "terms">): LoopTerms {
  return JSON.parse(terms) as LoopTerms;
}

export function weaknessesIn({ weaknesses }: ImprovementRound): Weakness[] {
  return JSON.parse(weaknesses) as Weakness[];
}

export function bodyIn({ body }: Pick<Proposal, "body">): ProposalBody | undefined {
  return body === null ? undefined : (JSON.parse(body) as ProposalBody);
}

export function resultsIn({ results }: Pick<Proposal, "results">): ProposalResults {
  return JSON.parse(results) as ProposalResults;
}
