import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import type { ImprovementRound, Proposal } from "@/server/database/generated/client";
import type { Journal } from "@/server/journal/journal";
import type { Settings } from "@/server/machine/settings";
import type { LoopStop } from "@/server/run/improvements";
import type { Split } from "@/server/run/trial";
import type { Acting } from "../evals/terms";
import { spentBy, type Spent } from "./spending";
import { ASKING, termsIn, type LoopRow, type LoopTerms } from "./terms";

const REASON_CHARACTERS = 600;

/** A loop as one step of it sees it. */
export interface Loop extends Acting {
  row: LoopRow;
  terms: LoopTerms;
  round: ImprovementRound;
  /** The round's proposals that are being evaluated, in the order of their variants. */
  candidates: Proposal[];
  spent: Spent;
  leftUsd: number;
}

export async function loopOf(settings: Settings, journal: Journal, row: LoopRow): Promise<Loop> {
  const { organisationId, projectId } = row;
  const terms = termsIn(row);
  const spent = await spentBy(journal.database, row);
  return {
    settings,
    journal,
    organisationId,
    projectId,
    author: terms.author,
    row,
    terms,
    round: row.rounds.at(-1)!,
    candidates: row.proposals.filter(({ status }) => status === "evaluating"),
    spent,
    leftUsd: (terms.budget.maxUsd ?? Infinity) - spent.usd,
  };
}

/** The trials that one side of a comparison has on a split. */
export function trialsOn({ terms }: Loop, split: Split): number {
  return terms.cases[split].length * terms.trials;
}

export function trialsLeft({ terms, spent }: Loop): number {
  return terms.budget.maxTrials - spent.trials;
}

export function ofRound({ round }: Loop): { improvementId: string; number: number } {
  return { improvementId: round.improvementId, number: round.number };
}

/** A case that was edited, removed or moved to the other split would make the rounds measure different things. */
export async function requireSameCases({ journal, terms }: Loop): Promise<void> {
  const ids = [...terms.cases.held_in, ...terms.cases.held_out].map(({ id }) => id);
  if ((await journal.database.prisma.evalCase.count({ where: { id: { in: ids }, retiredAt: { not: null } } })) === 0)
    return;
  throw new BelayError("conflict", "A case of its suite was changed or removed meanwhile. Start a new loop.");
}

/** One line that Postgres stores, whatever a model wrote. */
export function storable(text: string, characters: number = REASON_CHARACTERS): string {
  return oneLine(text.replace(/\p{Cs}/gu, "\ufffd"), characters);
}

export async function finish({ journal, row }: Loop, stop: LoopStop, detail?: string): Promise<void> {
  const now = new Date();
  const improvementId = row.id;
  await journal.database.prisma.$transaction(async (tx) => {
    await tx.proposal.updateMany({
      where: { improvementId, status: "evaluating" },
      data: { status: "rejected", ground: "undecided", reason: "The loop ended before a decision.", decidedAt: now },
    });
    await tx.proposal.updateMany({
      where: { improvementId, status: ASKING },
      data: { status: "refused", ground: "no_reply", reason: "The loop ended before it was read.", decidedAt: now },
    });
    await tx.improvementRound.updateMany({ where: { improvementId }, data: { stage: "done" } });
    await tx.improvement.updateMany({
      where: { id: improvementId, finishedAt: null },
      data: { stop, detail: detail && storable(detail), finishedAt: now, dueAt: null, sealedSecrets: null },
    });
  });
}
