import type { ReactNode } from "react";
import { StatusText } from "@/components/ui/badge";
import { APPROVAL } from "@/components/ui/statuses";
import { Json, Prose } from "@/components/ui/text";
import { oneLine } from "@/server/base/visible";
import type { ApprovalAnswer } from "@/server/run/records";

export function Answer({ answer }: { answer: ApprovalAnswer | null | undefined }): ReactNode {
  if (!answer) return <StatusText {...APPROVAL.withdrawn} label="The run finished before anyone answered" />;
  return (
    <div className="grid grid-cols-1 gap-1 text-sm">
      <p className="flex items-center gap-1 text-xs text-muted">
        <StatusText {...APPROVAL[answer.decision === "approve" ? "approved" : "denied"]} /> by {oneLine(answer.by.name)}
        {answer.args && ", with these arguments instead"}
      </p>
      {answer.reason && <Prose text={answer.reason} />}
      {answer.args && (
        <div className="panel">
          <Json value={answer.args} />
        </div>
      )}
    </div>
  );
}
