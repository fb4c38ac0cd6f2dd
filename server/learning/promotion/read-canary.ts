import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import type { Canary, Prisma } from "@/server/database/generated/client";
import {
  describeCanary,
  type CanaryOutcome,
  type CanaryQuestion,
  type CanarySide,
  type CanaryStatus,
  type CanaryTally,
  type CanaryTerms,
  type OnceHeld,
  type SideTally,
} from "@/server/run/canary";
import { evidenceOfWorse } from "./judge";

type Tables = Pick<Prisma.TransactionClient, "canary" | "canaryRun">;

export interface CanaryView extends CanaryTerms {
  id: string;
  projectId: string;
  version: number;
  /** The version that was current beside it. */
  baseline: number;
  proposalId: string | null;
  status: CanaryStatus;
  question: CanaryQuestion | null;
  /** All of this in words. */
  sentence: string;
  tally: CanaryTally;
  /** That it is worse. 25 rolls it back. */
  evidence: number;
  startedBy: string;
  startedAt: string;
  endedBy: string | null;
  endedAt: string | null;
  reason: string | null;
  /** It ended with no word from whoever started it, and is in the inbox until a lead has seen that. */
  isUnseen: boolean;
}

/** These ends go to the inbox. */
export const UNASKED_ENDS: CanaryStatus[] = ["rolled_back", "overtaken"];

export async function findCanary(tables: Tables, id: string): Promise<Canary> {
  const row = await tables.canary.findFirst({ where: { id } });
  if (row) return row;
  throw new BelayError("not_found", `There is no canary "${oneLine(id)}". "belay canary list" lists them.`);
}

export function termsIn({ share, runs, onceHeld }: Canary): CanaryTerms {
  return { share, runs, onceHeld: onceHeld as OnceHeld };
}

export function emptyTally(): CanaryTally {
  const side: SideTally = { passed: 0, failed: 0, rejected: 0, fault: 0, cancelled: 0, open: 0 };
  return { canary: { ...side }, current: { ...side } };
}

export async function tallyOf(tables: Tables, canaryId: string): Promise<CanaryTally> {
  const groups = await tables.canaryRun.groupBy({ by: ["side", "outcome"], where: { canaryId }, _count: true });
  const tally = emptyTally();
  for (const { side, outcome, _count: count } of groups) {
    tally[side as CanarySide][(outcome as CanaryOutcome | null) ?? "open"] = count;
  }
  return tally;
}

export async function canaryView(tables: Tables, row: Canary): Promise<CanaryView> {
  const { id, projectId, version, baseline, proposalId, startedBy, endedBy, reason } = row;
  const status = row.status as CanaryStatus;
  const tally = await tallyOf(tables, id);
  const question = row.question as CanaryQuestion | null;
  const standing = { version, baseline, ...termsIn(row), status, question, endedBy, tally };
  return {
    id,
    projectId,
    proposalId,
    ...standing,
    sentence: describeCanary(standing),
    evidence: evidenceOfWorse(row.share, tally),
    startedBy,
    startedAt: row.startedAt.toISOString(),
    endedAt: row.endedAt?.toISOString() ?? null,
    reason,
    isUnseen: UNASKED_ENDS.includes(status) && row.dismissedBy === null,
  };
}
