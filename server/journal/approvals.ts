import { BelayError } from "@/server/base/errors";
import { audit } from "@/server/database/audit";
import type { Approval, Prisma } from "@/server/database/generated/client";
import type { ApprovalStatus } from "@/server/run/approvals";
import { approvalAnswerSchema, type ApprovalAnswer, type ApprovalRequest } from "@/server/run/records";
import type { Journal } from "./journal";
import { withSignals } from "./signals";

/** Takes the first answer to each approval and signals it to the run. If one comes too late, none of them counts. */
export function answerApprovals(
  journal: Journal,
  runId: string,
  answers: { id: string; answer: ApprovalAnswer }[],
): Promise<void> {
  return withSignals(journal, runId, async ({ tx, send }) => {
    const idsOf = (decision: ApprovalAnswer["decision"]): string | undefined =>
      answers.flatMap(({ id, answer }) => (answer.decision === decision ? id : [])).join(" ") || undefined;
    const edited = answers.some(({ answer }) => answer.args) || undefined;
    await audit(journal.database, tx, { target: runId, approved: idsOf("approve"), denied: idsOf("deny"), edited });
    for (const { id, answer } of answers) {
      requirePending(await tx.approval.findUniqueOrThrow({ where: { id, runId } }));
      const status = answer.decision === "approve" ? "approved" : "denied";
      await tx.approval.update({
        where: { id },
        data: { status, answer: JSON.stringify(answer), answeredAt: new Date() },
      });
      await send(`answer-${id}`, { type: "approval.answered", approvalId: id, answer });
    }
  });
}

/** Closes the run's approvals whose time is up. It takes the lock that an answer takes, so only one of them counts. */
export function expireApprovals(journal: Journal, runId: string): Promise<void> {
  return withSignals(journal, runId, async ({ tx, send }) => {
    const expired = await tx.approval.updateManyAndReturn({
      where: { runId, status: "pending", expiresAt: { lte: new Date() } },
      data: { status: "expired" },
    });
    for (const { id } of expired) await send(`answer-${id}`, { type: "approval.expired", approvalId: id });
  });
}

/** An approval has expired from the moment that its time is up, even if no worker has looked at it since. */
export function statusOf({ status, expiresAt }: Pick<Approval, "status" | "expiresAt">): ApprovalStatus {
  return status === "pending" && expiresAt !== null && expiresAt <= new Date() ? "expired" : (status as ApprovalStatus);
}

/** The rows that `statusOf` calls pending. */
export function stillPending(): Prisma.ApprovalWhereInput {
  return { status: "pending", OR: [{ expiresAt: null }, { expiresAt: { gt: new Date() } }] };
}

export function requestIn({ request }: Approval): ApprovalRequest {
  return JSON.parse(request) as ApprovalRequest;
}

export function requirePending(approval: Approval): void {
  if (statusOf(approval) !== "pending") throw new BelayError("conflict", tooLate(approval));
}

/** Why an answer to an approval that is no longer pending does not count. */
export function tooLate(approval: Approval): string {
  const { id, status, answer, expiresAt } = approval;
  if (statusOf(approval) === "expired") {
    return `${id} expired at ${expiresAt?.toISOString()}, so the call did not run and nothing changed.`;
  }
  if (answer === null) return `${id} needs no answer any more, because its run was cancelled or has finished.`;
  const { by } = approvalAnswerSchema.parse(JSON.parse(answer));
  return `${id} was already ${status} by ${by.name}. An approval takes one answer, so nothing changed.`;
}
