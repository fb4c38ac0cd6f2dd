import { useMutation } from "@tanstack/react-query";
import { CircleStop } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { DialogForm } from "@/components/ui/dialog-form";
import { ReasonField } from "@/components/ui/field";
import { useRefreshApprovals } from "./use-answering";

/** For a run that has not finished. */
export function CancelRun({ runId }: { runId: string }): ReactNode {
  const [reason, setReason] = useState("");
  const cancel = useMutation(useTRPC().runs.cancel.mutationOptions({ onSettled: useRefreshApprovals() }));
  if (cancel.isSuccess) return <Button busy>Cancelling</Button>;
  return (
    <Dialog
      trigger={<Button icon={<CircleStop />}>Cancel run…</Button>}
      title="Cancel this run"
      lead="It stops where it is and gets a receipt. Its pending approvals are withdrawn. What it has sent stays sent."
    >
      <DialogForm
        action="Cancel the run"
        close="Let it go on"
        variant="danger"
        icon={<CircleStop />}
        sending={cancel}
        onSubmit={() => cancel.mutate({ runId, reason: reason.trim() || undefined })}
      >
        <ReasonField
          label="Reason (optional)"
          required={false}
          value={reason}
          onChange={(event) => setReason(event.target.value)}
        />
      </DialogForm>
    </Dialog>
  );
}
