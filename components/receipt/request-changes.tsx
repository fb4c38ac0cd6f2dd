import { useMutation } from "@tanstack/react-query";
import { Repeat } from "lucide-react";
import { useRouter } from "next/navigation";
import { useState, type ReactNode } from "react";
import { useTRPCClient } from "@/components/api/client";
import { useReviewDialog, useReviewing } from "@/components/review/review-context";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { DialogForm } from "@/components/ui/dialog-form";
import { ReasonField } from "@/components/ui/field";
import { handedOn } from "@/server/run/stored-comments";
import { Comments } from "./comments";

export function RequestChanges({ disabled }: { disabled: boolean }): ReactNode {
  const { receipt, comments, time } = useReviewing();
  const { runId, resultTree } = receipt;
  const router = useRouter();
  const client = useTRPCClient();
  const [text, setText] = useState("");
  const isEmpty = text.trim() === "";
  const request = useMutation({
    async mutationFn() {
      await time.report();
      return client.runs.requestChanges.mutate({ runId, comments: isEmpty ? [] : [{ text }] });
    },
    onSuccess: ({ followUp }) => router.push(`/runs/${followUp}`),
  });
  const busy = request.isPending || request.isSuccess;
  const stored = comments.map((comment) => handedOn({ ...comment, authorName: comment.by }, resultTree));
  return (
    <Dialog
      {...useReviewDialog("changes")}
      wide={stored.length > 0}
      trigger={<Button disabled={disabled}>Request changes…</Button>}
      title="Request changes"
      lead="A new run goes on from this result with the comments, under the same contract and with a fresh budget. You then review that run, in place of this one."
    >
      <DialogForm
        action="Start the follow-up"
        icon={<Repeat />}
        disabled={isEmpty && stored.length === 0}
        sending={{ isPending: busy, error: request.error }}
        onSubmit={() => request.mutate()}
      >
        {stored.length > 0 && <Comments comments={stored} />}
        <ReasonField
          label={stored.length > 0 ? "Anything else that should change" : "What should change"}
          required={stored.length === 0}
          rows={stored.length > 0 ? 3 : 5}
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
      </DialogForm>
    </Dialog>
  );
}
