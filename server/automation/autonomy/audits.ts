import type { ClientBase } from "pg";
import { BelayError } from "@/server/base/errors";
import { leaseFinished } from "@/server/engine/lease-finished";
import { dialKeyOf } from "@/server/journal/dials";
import type { Journal } from "@/server/journal/journal";
import type { AuditDecision } from "@/server/run/dial";
import { isSameParty, type Actor } from "@/server/run/records";
import type { RunState } from "@/server/run/state";
import { turnDown, weigh } from "./change";

/** With the receipts that are not verified: each is a doubt about work that has already gone ahead. */
const INBOX_RANK = 6;

export interface AuditAnswer {
  decision: AuditDecision;
  by: Actor;
  reason?: string | undefined;
  /** A lead can raise the dial anyway, and may be the only person there is. */
  mayUpholdOwn: boolean;
}

export async function openAudit(client: ClientBase, { runId, projectId }: RunState): Promise<void> {
  await client.query("UPDATE dial_decisions SET audit = 'open' WHERE run_id = $1", [runId]);
  await client.query("SELECT inbox_put($1, $2, $3, 'audit', $4, NULL, NULL)", [runId, projectId, runId, INBOX_RANK]);
}

/** Records a person's word on a run that the dial accepted, drawn or not. A rejection lowers the dial in the same commit. */
export async function answerAudit(journal: Journal, runId: string, answer: AuditAnswer): Promise<{ lowered: boolean }> {
  const { lowered, workflowId } = await recordAudit(journal, runId, answer);
  if (workflowId !== undefined) await tellWorkflow(journal, workflowId, runId, answer);
  return { lowered };
}

/** A workflow that has taken over a stage's acceptance takes its audit too. One that finishes later looks for itself. */
async function tellWorkflow(
  journal: Journal,
  workflowId: string,
  via: string,
  { decision, by, reason }: AuditAnswer,
): Promise<void> {
  if ((await journal.database.prisma.run.count({ where: { id: workflowId, review: "accepted" } })) === 0) return;
  const lease = await leaseFinished(journal, workflowId);
  try {
    if (lease.run.review?.via === via) lease.record({ type: "review.audited", decision, by, reason });
    await lease.commit();
  } finally {
    await lease.release(null);
  }
}

async function recordAudit(
  journal: Journal,
  runId: string,
  answer: AuditAnswer,
): Promise<{ lowered: boolean; workflowId: string | undefined }> {
  const { decision, by, reason } = answer;
  const lease = await leaseFinished(journal, runId);
  try {
    await requireAuditable(journal, lease.run, answer);
    const dial = dialKeyOf(lease.run);
    let lowered = false;
    lease.record({ type: "review.audited", decision, by, reason });
    await lease.commit({ target: runId, decision }, async (client) => {
      const { rowCount } = await client.query("DELETE FROM inbox_items WHERE id = $1", [runId]);
      await client.query("UPDATE dial_decisions SET audit = $2 WHERE run_id = $1", [runId, decision]);
      // Whoever picks the runs to uphold could pick good ones, so only a drawn audit counts in the dial's favour.
      if (decision === "upheld") return void (rowCount === 1 && (await weigh(client, { ...dial, runId }, "accepted")));
      await weigh(client, { ...dial, runId }, "rejected");
      lowered = await turnDown(client, dial, { cause: "audit", by: by.name, reason, runId });
    });
    return { lowered, workflowId: lease.run.stage?.workflowId };
  } finally {
    await lease.release(null);
  }
}

async function requireAuditable(
  { database }: Journal,
  { runId, review, audit, author }: RunState,
  { decision, by, mayUpholdOwn }: AuditAnswer,
): Promise<void> {
  if ((await database.prisma.dialDecision.count({ where: { runId, state: "accepted" } })) === 0) {
    const instead =
      review?.dial && review.via ? `Audit ${review.via}, the stage that it accepted.` : "There is nothing to audit.";
    throw new BelayError("conflict", `The dial did not accept ${runId}. ${instead}`);
  }
  if (audit) {
    throw new BelayError(
      "conflict",
      `${audit.by.name} has already audited ${runId} and ${audit.decision} it, so nothing changed.`,
    );
  }
  if (decision === "upheld" && !mayUpholdOwn && isSameParty(by, author)) {
    throw new BelayError("forbidden", `You started ${runId}, so another reviewer or a lead has to uphold it.`);
  }
}
