import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import type { Approval, Run } from "@/server/database/generated/client";
import { evidenceFor, type ApprovalEvidence } from "@/server/engine/approval-evidence";
import { descriptionOf } from "@/server/gateway/registry";
import { tooLate } from "@/server/journal/approvals";
import type { ToolDescription } from "@/server/models/model";
import { howToUndo, whatWillHappen, whyNotApprove } from "@/server/run/approvals";
import type { Context } from "./trpc";
import { approvalListItem, type ApprovalListItem } from "./views";

/** All that a reviewer needs to answer. */
export interface ApprovalDetail extends ApprovalListItem {
  willHappen: string;
  /** Null when the call changes nothing. */
  undoing: { possible: boolean; text: string } | null;
  /** What the agent was told about the tool. Null when it is no longer offered. */
  definition: Pick<ToolDescription, "description" | "input"> | null;
  /** Whether this caller's approval would be taken now, and if not, why. */
  mayApprove: boolean;
  whyNot: string | null;
  evidence: ApprovalEvidence;
}

/** Another organisation's approval looks like none at all. */
export async function findApproval({ journal, caller }: Context, id: string): Promise<Approval & { run: Run }> {
  const row = await journal.database.prisma.approval.findFirst({
    where: { id, run: { organisationId: caller.organisationId } },
    include: { run: true },
  });
  if (!row) throw new BelayError("not_found", `There is no approval "${oneLine(id)}". "belay approvals" lists them.`);
  return row;
}

export async function approvalDetail(context: Context, id: string): Promise<ApprovalDetail> {
  const row = await findApproval(context, id);
  const item = approvalListItem(row);
  const { run, evidence } = await evidenceFor(context.settings, context.journal, row);
  const tool = descriptionOf(run, item.tool);
  const whyNot = item.status === "pending" ? whyNotApprove(item, context.caller.actor) : tooLate(row);
  return {
    ...item,
    willHappen: whatWillHappen(item),
    undoing: howToUndo(item) ?? null,
    definition: tool ? { description: tool.description, input: tool.input } : null,
    mayApprove: whyNot === undefined,
    whyNot: whyNot ?? null,
    evidence,
  };
}
