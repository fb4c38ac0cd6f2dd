import { BelayError } from "@/server/base/errors";
import type { Approval, Run } from "@/server/database/generated/client";
import { faultInEdit } from "@/server/gateway/edit";
import { savedPolicy } from "@/server/gateway/live-policy";
import { answerApprovals, requestIn, requirePending } from "@/server/journal/approvals";
import type { Journal } from "@/server/journal/journal";
import { readRun } from "@/server/journal/read";
import type { Settings } from "@/server/machine/settings";
import { whyNotApprove } from "@/server/run/approvals";
import type { ApprovalAnswer } from "@/server/run/records";
import type { RunState } from "@/server/run/state";

export interface GivenAnswer {
  approval: Approval;
  /** Of the call that the reviewer saw. */
  digest?: string | undefined;
  answer: ApprovalAnswer;
}

/** Takes a person's answers to approvals of one run: all of them, or none if any is refused. */
export async function takeAnswers(settings: Settings, journal: Journal, row: Run, given: GivenAnswer[]): Promise<void> {
  given.forEach(checkAnswer);
  let run: RunState | undefined;
  for (const { approval, answer } of given) {
    if (!answer.args) continue;
    run ??= await underSavedPolicy(journal, row);
    const fault = await faultInEdit(run, settings, requestIn(approval).tool, answer.args);
    if (fault) throw new BelayError("bad_input", `${fault} ${approval.id} is still pending.`);
  }
  await answerApprovals(
    journal,
    row.id,
    given.map(({ approval, answer }) => ({ id: approval.id, answer })),
  );
}

function checkAnswer({ approval, digest, answer }: GivenAnswer): void {
  const request = requestIn(approval);
  const { id, kind } = request;
  requirePending(approval);
  if (digest !== undefined && digest !== request.digest) {
    throw new BelayError(
      "conflict",
      `${id} holds another call than the one with that digest, so nothing changed. Read it with "belay approvals ${id}".`,
    );
  }
  if (answer.decision === "deny") {
    if (answer.args) throw new BelayError("bad_input", "args go with approve. Leave them out to deny.");
    return;
  }
  const barred = whyNotApprove(request, answer.by);
  if (barred) throw new BelayError("forbidden", barred);
  if (answer.args && kind !== "call" && kind !== "plan") {
    const instead = kind === "question" ? "Give your answer as the reason." : "Deny it, and say what to change.";
    throw new BelayError("bad_input", `${id} is a ${kind}, which has no arguments to edit. ${instead}`);
  }
}

/** A rule that was saved while the run waited is not in its journal yet. */
async function underSavedPolicy(journal: Journal, row: Run): Promise<RunState> {
  const run = await readRun(journal, row);
  return { ...run, policy: await savedPolicy(journal, run) };
}
