import { BelayError } from "@/server/base/errors";
import { answerApprovals, requestIn, stillPending } from "@/server/journal/approvals";
import type { Journal } from "@/server/journal/journal";
import type { Actor, ApprovalAnswer, ApprovalRequest } from "@/server/run/records";

const FILE_TOOLS = ["write_file", "edit_file"];

export function actorOf(evalId: string): Actor {
  return { kind: "token", id: evalId, name: "Belay" };
}

/** Gives every trial the same answers in place of a person's, so that none waits and all are measured alike. */
export async function answerTrials(journal: Journal, evalId: string): Promise<void> {
  const pending = await journal.database.prisma.approval.findMany({ where: { ...stillPending(), run: { evalId } } });
  for (const approval of pending) {
    const answer = { ...answerTo(requestIn(approval)), by: actorOf(evalId) };
    await answerApprovals(journal, approval.runId, [{ id: approval.id, answer }]).catch(unlessOvertaken);
  }
}

/** A trial's files go nowhere, so its plan and its changes are approved. Whatever could reach further is denied. */
function answerTo({ kind, tool, risk }: ApprovalRequest): Omit<ApprovalAnswer, "by"> {
  const changesFiles = kind === "result" || (kind === "call" && FILE_TOOLS.includes(tool));
  if (kind === "plan" || (changesFiles && risk !== "irreversible")) return { decision: "approve" };
  const advice = kind === "question" ? "Decide for yourself" : "Go on without it";
  return { decision: "deny", reason: `Nobody is there to ask. ${advice}, or finish and say what is open.` };
}

/** Another worker, or the run's own end, came first. */
export function unlessOvertaken(error: unknown): void {
  if (!(error instanceof BelayError && error.kind === "conflict")) throw error;
}
