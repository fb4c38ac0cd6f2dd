import { useMutation, useQueryClient } from "@tanstack/react-query";
import { Check, X } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useTRPC, useTRPCClient } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import { SentenceTicks } from "@/components/approvals/sentences";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { ReasonField } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { needingPerson } from "@/server/receipt/approval-sentences";
import type { Receipt } from "@/server/receipt/receipt";
import { RequestChanges } from "./request-changes";

export function ReviewActions({ receipt }: { receipt: Receipt }): ReactNode {
  const { runId, verdict, review } = receipt;
  const open = needingPerson(receipt.approvalRequired);
  const trpc = useTRPC();
  const client = useTRPCClient();
  const queries = useQueryClient();
  const [reason, setReason] = useState("");
  const [approved, setApproved] = useState<string[]>([]);
  const rule = useMutation({
    mutationFn: (decision: "accept" | "reject") =>
      decision === "accept"
        ? client.runs.accept.mutate({ runId, approved })
        : client.runs.reject.mutate({ runId, reason }),
    onSettled: () => queries.invalidateQueries(trpc.runs.get.queryFilter({ runId })),
  });
  const failure = rule.error && <Notice tone="bad">{explain(rule.error)}</Notice>;
  const failureInPlace = failure && <div className="w-full">{failure}</div>;
  if (review) return failureInPlace;

  const accept = (label: string): ReactNode => (
    <Button
      variant="primary"
      icon={<Check />}
      busy={rule.isPending}
      disabled={open.some(({ text }) => !approved.includes(text))}
      onClick={() => rule.mutate("accept")}
    >
      {label}
    </Button>
  );
  return (
    <>
      <div className="flex flex-wrap gap-2 max-sm:w-full max-sm:*:flex-1">
        <Dialog
          trigger={<Button disabled={rule.isPending}>Reject…</Button>}
          title="Reject this result"
          lead="Nothing is delivered, and your reason goes on the receipt. A run is reviewed once."
        >
          <form
            className="grid gap-4"
            onSubmit={(event) => {
              event.preventDefault();
              if (!rule.isPending) rule.mutate("reject");
            }}
          >
            <ReasonField label="Reason" value={reason} onChange={(event) => setReason(event.target.value)} />
            {failure}
            <DialogActions>
              <Button type="submit" variant="danger" icon={<X />} busy={rule.isPending} disabled={reason.trim() === ""}>
                Reject
              </Button>
            </DialogActions>
          </form>
        </Dialog>
        {!receipt.attested && <RequestChanges runId={runId} disabled={rule.isPending} />}
        {verdict === "verified" && open.length === 0 ? (
          accept("Accept")
        ) : (
          <Dialog
            trigger={<Button>Accept…</Button>}
            title={verdict === "verified" ? "Approve and accept" : "Accept a result that is not verified?"}
            lead={
              verdict === "verified"
                ? "The contract asks for a person's approval before delivery."
                : `The verdict is "${verdict}", and accepting does not change it. You vouch for everything under Not verified.`
            }
          >
            <div className="grid gap-4">
              {open.length > 0 && <SentenceTicks sentences={open} ticked={approved} onChange={setApproved} />}
              {failure}
              <DialogActions>{accept(verdict === "verified" ? "Accept" : "Accept anyway")}</DialogActions>
            </div>
          </Dialog>
        )}
      </div>
      {failureInPlace}
    </>
  );
}
