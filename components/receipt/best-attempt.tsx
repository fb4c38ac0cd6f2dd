import { useMutation, useQueryClient } from "@tanstack/react-query";
import { Check } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import { SentenceTicks } from "@/components/approvals/sentences";
import { useReviewing } from "@/components/review/review-context";
import { Button, ButtonLink } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { Notice } from "@/components/ui/notice";
import { toApprove } from "@/server/receipt/approval-sentences";
import type { Receipt } from "@/server/receipt/receipt";
import { describeProgress } from "@/server/run/progress";

/** Offers the attempt that measured better than the files of this receipt. */
export function BestAttempt({ receipt }: { receipt: Receipt }): ReactNode {
  const { runId, bestAttempt, review } = receipt;
  const { mayReview, time } = useReviewing();
  const trpc = useTRPC();
  const queries = useQueryClient();
  const [approved, setApproved] = useState<string[]>([]);
  // The new receipt has its own files, evidence and signature.
  const take = useMutation(
    trpc.runs.accept.mutationOptions({ onMutate: time.report, onSettled: () => queries.invalidateQueries() }),
  );
  if (!bestAttempt || review) return null;

  const { attempt, progress } = bestAttempt;
  const open = toApprove(receipt, attempt);
  const actions = (
    <div className="flex flex-wrap gap-2">
      <ButtonLink href={`/runs/${runId}?tab=attempts`}>See the attempts</ButtonLink>
      {mayReview && (
        <Dialog
          trigger={<Button>Accept attempt {attempt}…</Button>}
          title={`Accept attempt ${attempt}, which is not verified?`}
          lead="Its files become the result, and a new receipt gives their own evidence. You vouch for everything that it did not pass."
        >
          <div className="grid gap-4">
            {open.length > 0 && <SentenceTicks sentences={open} ticked={approved} onChange={setApproved} />}
            {take.error && <Notice tone="bad">{explain(take.error)}</Notice>}
            <DialogActions>
              <Button
                variant="primary"
                icon={<Check />}
                busy={take.isPending}
                disabled={open.some(({ text }) => !approved.includes(text))}
                onClick={() => take.mutate({ runId, attempt, approved })}
              >
                Accept anyway
              </Button>
            </DialogActions>
          </div>
        </Dialog>
      )}
    </div>
  );
  return (
    <Notice tone="accent" action={actions}>
      Attempt {attempt} measured best: {describeProgress(progress)}.
    </Notice>
  );
}
