import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useCan } from "@/components/access/use-can";
import { useTRPC } from "@/components/api/client";
import { SettledElsewhere } from "@/components/approvals/answer";
import { AnswerForm } from "@/components/approvals/answer-form";
import { AnswerTogether } from "@/components/approvals/answer-together";
import { WholeRequest } from "@/components/approvals/approval-card";
import { StatusText } from "@/components/ui/badge";
import { SCRIPTED } from "@/components/ui/statuses";
import { Prose } from "@/components/ui/text";
import type { ApprovalListItem } from "@/server/api/views";
import { whatWillHappen } from "@/server/run/approvals";
import type { ApprovalAnswer, ApprovalRequest } from "@/server/run/records";
import type { BodyProps, Outcome } from "./body";
import { READ_ONCE, Shown } from "./shown";

const MAX_TOGETHER = 200;

export function ApprovalBody({ item: { id, title }, hasLeft, onShown, onDecided }: BodyProps): ReactNode {
  const query = useQuery(useTRPC().inbox.get.queryOptions({ id }, READ_ONCE));
  return (
    <Shown query={query} onShown={onShown}>
      {({ approval }) =>
        approval && (
          <>
            {approval.run.scripted && <StatusText {...SCRIPTED} />}
            {/* A title that was cut short would hide where a call goes. */}
            {title.endsWith("…") && <Prose text={whatWillHappen(approval)} className="text-sm" />}
            <WholeRequest {...approval} />
            <AnswerForm
              request={approval}
              instead={hasLeft && <SettledElsewhere id={id} />}
              onAnswered={(answer) => onDecided(outcomeOf(approval.kind, answer))}
            />
            {!hasLeft && approval.kind !== "question" && <WithItsRun approval={approval} onDecided={onDecided} />}
          </>
        )
      }
    </Shown>
  );
}

/** It lies below the buttons, so that they stay where they are when it arrives. */
function WithItsRun({ approval, onDecided }: Pick<BodyProps, "onDecided"> & { approval: ApprovalListItem }): ReactNode {
  const { runId } = approval;
  const enabled = useCan("reviewer");
  const pending = useQuery(
    useTRPC().approvals.list.queryOptions({ runId, limit: MAX_TOGETHER }, { enabled, gcTime: 0 }),
  );
  const calls = pending.data?.items.filter((each) => each.runId === runId && each.kind !== "question") ?? [];
  if (calls.length < 2) return null;
  return (
    <div className="flex flex-wrap items-center justify-between gap-2 border-t pt-3 text-sm text-muted">
      {calls.length} calls of this run wait.
      <AnswerTogether
        key={calls.length}
        calls={calls.toReversed()}
        onAnswered={(answers) => answers.forEach((answer) => onDecided(outcomeOf("call", answer), answer.id))}
      />
    </div>
  );
}

function outcomeOf(kind: ApprovalRequest["kind"], { decision, args }: Omit<ApprovalAnswer, "by">): Outcome {
  const agrees = decision === "approve";
  if (kind === "question") return { agrees, words: agrees ? "You answered." : "You declined to answer." };
  return { agrees, words: `You ${agrees ? "approved" : "denied"} this ${kind}${args ? " with your edits" : ""}.` };
}
