import { useMutation, useQueryClient } from "@tanstack/react-query";
import { Check, X } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useTRPC, useTRPCClient } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import { SentenceTicks } from "@/components/approvals/sentences";
import { useReviewDialog, useReviewing } from "@/components/review/review-context";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { DialogForm } from "@/components/ui/dialog-form";
import { ReasonField, takeFocus } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { needingPerson } from "@/server/receipt/approval-sentences";
import { counted } from "@/server/receipt/figures";
import type { Receipt } from "@/server/receipt/receipt";
import { RequestChanges } from "./request-changes";

export function ReviewActions(): ReactNode {
  const { receipt, mayReview, comments, time } = useReviewing();
  const { runId, verdict } = receipt;
  const open = needingPerson(receipt.approvalRequired);
  const trpc = useTRPC();
  const client = useTRPCClient();
  const queries = useQueryClient();
  const [accepting, rejecting] = [useReviewDialog("accept"), useReviewDialog("reject")];
  const [reason, setReason] = useState("");
  const [approved, setApproved] = useState<string[]>([]);
  const rule = useMutation({
    async mutationFn(decision: "accept" | "reject") {
      await time.report();
      await (decision === "accept"
        ? client.runs.accept.mutate({ runId, approved })
        : client.runs.reject.mutate({ runId, reason }));
    },
    onSettled: () => queries.invalidateQueries(trpc.runs.get.queryFilter({ runId })),
  });
  const failure = rule.error && <Notice tone="bad">{explain(rule.error)}</Notice>;
  const failureInPlace = failure && <div className="w-full">{failure}</div>;
  if (!mayReview) return failureInPlace;

  const isPlain = verdict === "verified" && open.length === 0;
  const acceptTrigger =
    isPlain && comments.length === 0 ? (
      <Button
        variant="primary"
        icon={<Check />}
        busy={rule.isPending}
        aria-haspopup={undefined}
        aria-expanded={undefined}
        onClick={(event) => {
          // A click has no need of the dialog, which is there for the key.
          event.preventDefault();
          rule.mutate("accept");
        }}
      >
        Accept
      </Button>
    ) : (
      <Button>Accept…</Button>
    );
  return (
    <>
      <div className="flex flex-wrap gap-2 max-sm:w-full max-sm:*:flex-1">
        <Dialog
          {...rejecting}
          trigger={<Button disabled={rule.isPending}>Reject…</Button>}
          title="Reject this result"
          lead="Nothing is delivered, and your reason goes on the receipt. A run is reviewed once."
        >
          <DialogForm
            action="Reject"
            variant="danger"
            icon={<X />}
            disabled={reason.trim() === ""}
            sending={rule}
            onSubmit={() => rule.mutate("reject")}
          >
            <ReasonField label="Reason" value={reason} onChange={(event) => setReason(event.target.value)} />
          </DialogForm>
        </Dialog>
        {!receipt.attested && !receipt.stages && !receipt.parent && <RequestChanges disabled={rule.isPending} />}
        <Dialog {...accepting} trigger={acceptTrigger} {...acceptWords(receipt, isPlain)}>
          <div className="grid gap-4">
            {open.length > 0 && <SentenceTicks sentences={open} ticked={approved} onChange={setApproved} />}
            {comments.length > 0 && (
              <Notice tone="warn">
                It has {counted(comments.length, "comment")}, which no agent will then take up.
              </Notice>
            )}
            {failure}
            <DialogActions>
              <Button
                ref={isPlain ? takeFocus : undefined}
                variant="primary"
                icon={<Check />}
                busy={rule.isPending}
                disabled={open.some(({ text }) => !approved.includes(text))}
                onClick={() => rule.mutate("accept")}
              >
                {verdict === "verified" ? "Accept" : "Accept anyway"}
              </Button>
            </DialogActions>
          </div>
        </Dialog>
      </div>
      {failureInPlace}
    </>
  );
}

function acceptWords({ verdict }: Receipt, isPlain: boolean): { title: string; lead: string } {
  if (isPlain) return { title: "Accept this result?", lead: "It is then delivered. A run is reviewed once." };
  if (verdict === "verified") {
    return { title: "Approve and accept", lead: "The contract asks for a person's approval before delivery." };
  }
  return {
    title: "Accept a result that is not verified?",
    lead: `The verdict is "${verdict}", and accepting does not change it. You vouch for everything under Not verified.`,
  };
}
