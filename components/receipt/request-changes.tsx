import { useMutation } from "@tanstack/react-query";
import { Repeat } from "lucide-react";
import { useRouter } from "next/navigation";
import { useState, type ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { ReasonField } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";

export function RequestChanges({ runId, disabled }: { runId: string; disabled: boolean }): ReactNode {
  const router = useRouter();
  const [text, setText] = useState("");
  const request = useMutation(
    useTRPC().runs.requestChanges.mutationOptions({ onSuccess: ({ followUp }) => router.push(`/runs/${followUp}`) }),
  );
  const busy = request.isPending || request.isSuccess;
  return (
    <Dialog
      trigger={<Button disabled={disabled}>Request changes…</Button>}
      title="Request changes"
      lead="A new run goes on from this result with your comment, under the same contract and with a fresh budget. You then review that run, in place of this one."
    >
      <form
        className="grid gap-4"
        onSubmit={(event) => {
          event.preventDefault();
          if (!busy) request.mutate({ runId, comments: [{ text }] });
        }}
      >
        <ReasonField
          label="What should change"
          rows={5}
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
        {request.error && <Notice tone="bad">{explain(request.error)}</Notice>}
        <DialogActions>
          <Button type="submit" variant="primary" icon={<Repeat />} busy={busy} disabled={text.trim() === ""}>
            Start the follow-up
          </Button>
        </DialogActions>
      </form>
    </Dialog>
  );
}
