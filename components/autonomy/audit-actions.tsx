import { useMutation } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import { ApproveButton } from "@/components/approvals/approve-button";
import { WordsForm } from "@/components/approvals/words-form";
import { Decision } from "@/components/inbox/decision";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import type { AuditDecision } from "@/server/run/dial";

/** A person's word on a result that the dial accepted. */
export function AuditActions({
  runId,
  hasLeft = false,
  onAudited,
}: {
  runId: string;
  hasLeft?: boolean;
  onAudited(decision: AuditDecision): unknown;
}): ReactNode {
  const [isRejecting, setIsRejecting] = useState(false);
  const audit = useMutation(
    useTRPC().autonomy.audit.mutationOptions({ onSuccess: (_, { decision }) => onAudited(decision) }),
  );
  if (isRejecting) {
    return (
      <WordsForm
        purpose="overturn"
        busy={audit.isPending}
        failure={audit.error && <Notice tone="bad">{explain(audit.error)}</Notice>}
        onSend={(reason) => audit.mutate({ runId, decision: "rejected", reason })}
        onCancel={() => setIsRejecting(false)}
      />
    );
  }
  return (
    <Decision needs="reviewer" hasLeft={hasLeft} doing={audit}>
      <ApproveButton data-key="a" busy={audit.isPending} onApprove={() => audit.mutate({ runId, decision: "upheld" })}>
        Uphold
      </ApproveButton>
      <Button data-key="d" disabled={audit.isPending} onClick={() => setIsRejecting(true)}>
        Reject…
      </Button>
    </Decision>
  );
}
