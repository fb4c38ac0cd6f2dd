import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { StatusText } from "@/components/ui/badge";
import { Notice } from "@/components/ui/notice";
import { APPROVAL } from "@/components/ui/statuses";
import { Prose } from "@/components/ui/text";
import { oneLine } from "@/server/base/visible";
import type { ApprovalAnswer, ApprovalRequest } from "@/server/run/records";
import { ArgumentTable } from "./held-call";

export function Answer({
  answer,
  expired,
}: {
  answer: ApprovalAnswer | null | undefined;
  expired?: boolean;
}): ReactNode {
  if (!answer) {
    return expired ? (
      <StatusText {...APPROVAL.expired} label="It expired with no answer" />
    ) : (
      <StatusText {...APPROVAL.withdrawn} label="The run ended before anyone answered" />
    );
  }
  return (
    <div className="grid grid-cols-1 gap-1 text-sm">
      <p className="flex items-center gap-1 text-xs text-muted">
        <StatusText {...APPROVAL[answer.decision === "approve" ? "approved" : "denied"]} /> by {oneLine(answer.by.name)}
        {answer.args && ", with these arguments instead"}
      </p>
      {answer.reason && <Prose text={answer.reason} />}
      {answer.args && (
        <div className="panel">
          <ArgumentTable args={answer.args} />
        </div>
      )}
    </div>
  );
}

export function YourAnswer({
  kind,
  decision,
  args,
}: Pick<ApprovalRequest, "kind"> & Pick<ApprovalAnswer, "decision" | "args">): ReactNode {
  const isQuestion = kind === "question";
  if (kind === "gate") {
    const words = decision === "deny" ? "You did not let the work pass this gate." : "You let the work pass this gate.";
    return <Notice tone={decision === "deny" ? "neutral" : "good"}>{words}</Notice>;
  }
  if (decision === "deny") {
    return (
      <Notice tone="neutral">
        You {isQuestion ? "declined to answer" : "denied this call"}. The agent is told why.
      </Notice>
    );
  }
  return (
    <div className="grid grid-cols-1 gap-2">
      <Notice tone="good">
        {isQuestion
          ? "You answered."
          : args
            ? "You approved it with these arguments instead."
            : "You approved this call."}
      </Notice>
      {args && (
        <div className="panel">
          <ArgumentTable args={args} />
        </div>
      )}
    </div>
  );
}

/** Says how an approval ended that has left the pending list with no answer from this page. */
export function SettledElsewhere({ id }: { id: string }): ReactNode {
  const { data } = useQuery(useTRPC().approvals.get.queryOptions({ id }));
  if (!data || data.status === "pending") return <Notice tone="neutral">This has left the list.</Notice>;
  const { answer, status, whyNot } = data;
  const words = answer
    ? `${answer.by.name} answered first, and ${status} it${answer.reason ? `: ${answer.reason}` : "."}`
    : whyNot;
  return <Notice tone="neutral">{oneLine(words ?? "")}</Notice>;
}
