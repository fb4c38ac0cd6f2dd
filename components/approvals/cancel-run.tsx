import { useMutation } from "@tanstack/react-query";
import { CircleStop } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { ReasonField } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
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
      <form
        className="grid gap-4"
        onSubmit={(event) => {
          event.preventDefault();
          if (!cancel.isPending) cancel.mutate({ runId, reason: reason.trim() || undefined });
        }}
      >
        <ReasonField
          label="Reason (optional)"
          required={false}
          value={reason}
          onChange={(event) => setReason(event.target.value)}
        />
        {cancel.error && <Notice tone="bad">{explain(cancel.error)}</Notice>}
        <DialogActions close="Let it go on">
          <Button type="submit" variant="danger" icon={<CircleStop />} busy={cancel.isPending}>
            Cancel the run
          </Button>
        </DialogActions>
      </form>
    </Dialog>
  );
}
