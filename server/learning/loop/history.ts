import { oneLine } from "@/server/base/visible";
import type { Database } from "@/server/database/connect";
import type { ProposalBody } from "@/server/run/improvements";
import type { HeldOutNames } from "./held-out-names";
import type { ProposalRow } from "./read";
import { ASKING, bodyIn, resultsIn, termsIn, type LoopRow } from "./terms";

const MAX_REMEMBERED = 500;
const EDIT_CHARACTERS = 200;

/** Newest first: this loop's proposals, and those that earlier loops on its suite refused or rejected. */
export function earlierProposals({ prisma }: Database, { id, projectId, suite }: LoopRow): Promise<ProposalRow[]> {
  return prisma.proposal.findMany({
    where: {
      projectId,
      improvement: { suite },
      OR: [{ improvementId: id, status: { not: ASKING } }, { status: { in: ["refused", "rejected"] } }],
    },
    orderBy: { number: "desc" },
    take: MAX_REMEMBERED,
    include: { improvement: true },
  });
}

/** A rejection stands while the agent and the held-out cases are the same. One for cheating always does. */
export function notToRepeat(earlier: ProposalRow[], loop: LoopRow): ProposalBody[] {
  const settingOf = (row: ProposalRow["improvement"]): string => {
    const { model, agent, cases } = termsIn(row);
    return JSON.stringify([model, agent, cases.held_out]);
  };
  const setting = settingOf(loop);
  return earlier
    .filter(({ status, ground }) => status !== "refused" && ground !== "undecided")
    .filter(({ ground, improvement }) => ground === "cheating" || settingOf(improvement) === setting)
    .flatMap((row) => bodyIn(row) ?? []);
}

/** Each as a line for the proposer. */
export function historyLines(earlier: ProposalRow[], heldOut: HeldOutNames): string[] {
  const lines = earlier.flatMap((row) => {
    const body = bodyIn(row);
    if (row.ground === "no_reply") return [];
    // Also when a case has changed sides since.
    if (row.ground === "names_held_out" || (body && heldOut.areIn(wordsIn(body)))) {
      return "- One was refused. Name no case but those listed, and write nothing for a single case.";
    }
    const edits = body?.edits.map(({ path, text }) => `${oneLine(path, 100)}: ${oneLine(text, EDIT_CHARACTERS)}`);
    return `- ${body ? `"${body.title}" (${edits?.slice(0, 3).join("; ")}) ` : ""}${outcomeOf(row)}`;
  });
  return [...new Set(lines)];
}

function wordsIn({ title, edits, evidence, prediction }: ProposalBody): string {
  const cases = [...evidence.map((each) => each.case), ...prediction.fixes, ...prediction.risks];
  return [title, ...edits.map(({ text }) => text), ...cases].join("\n");
}

/** All rejections on the held-out cases read alike: no ground, figure or count of theirs is told. */
function outcomeOf(row: ProposalRow): string {
  const { splits, score } = resultsIn(row);
  if (row.status === "refused") return `Refused. ${row.reason}`;
  if (row.status !== "rejected") return "Already proposed.";
  const why = splits?.held_out ? "It was not confirmed on unseen cases." : row.reason;
  const scored = score && ` Prediction ${Math.round(score.value * 100)} % right.`;
  return `Rejected. ${why}${scored ?? ""}`;
}
