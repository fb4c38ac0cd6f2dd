import { BelayError } from "@/server/base/errors";
import type { RunEvent } from "@/server/run/events";
import { approvalAnswerSchema, type ApprovalAnswer } from "@/server/run/records";
import type { Journal } from "./journal";
import { CHANNELS } from "./presence";

/** Takes the first answer to an approval and signals it to the run. Any later answer is told why it does not count. */
export async function answerApproval(
  { database }: Journal,
  { id, runId }: { id: string; runId: string },
  answer: ApprovalAnswer,
): Promise<void> {
  await database.prisma.$transaction(async (tx) => {
    // The run's row first, as in an append and a release, so that neither can deadlock with this or miss the signal.
    await tx.$executeRaw`SELECT 1 FROM runs WHERE id = ${runId} FOR NO KEY UPDATE`;
    const approval = await tx.approval.findUniqueOrThrow({ where: { id } });
    if (approval.status !== "pending") throw new BelayError("conflict", tooLate(approval));

    const status = answer.decision === "approve" ? "approved" : "denied";
    await tx.approval.update({
      where: { id },
      data: { status, answer: JSON.stringify(answer), answeredAt: new Date() },
    });
    const event: RunEvent = { type: "approval.answered", approvalId: id, answer };
    await tx.signal.create({ data: { id: `answer-${id}`, runId, body: JSON.stringify(event) } });
    await tx.$executeRaw`
      UPDATE runs
      SET due_at = date_trunc('milliseconds', now()), status = CASE WHEN status = 'waiting' THEN 'queued' ELSE status END
      WHERE id = ${runId}`;
    await tx.$executeRaw`SELECT pg_notify(${CHANNELS.due}, ${runId})`;
  });
}

function tooLate({ id, status, answer }: { id: string; status: string; answer: string | null }): string {
  if (answer === null) return `${id} needs no answer any more, because its run has finished.`;
  const { by } = approvalAnswerSchema.parse(JSON.parse(answer));
  return `${id} was already ${status} by ${by.name}. An approval takes one answer, so nothing changed.`;
}
