import { useMutation, useQuery } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { useCan } from "@/components/access/use-can";
import { useTRPC, useTRPCClient } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import { ApproveButton } from "@/components/approvals/approve-button";
import { WordsForm } from "@/components/approvals/words-form";
import { ChangeName } from "@/components/diff/patch-view";
import { RunDiff } from "@/components/diff/run-diff";
import { useReviewTime } from "@/components/review/use-review-time";
import { Button, ButtonLink } from "@/components/ui/button";
import { Disclosure } from "@/components/ui/disclosure";
import { Notice } from "@/components/ui/notice";
import { Facts } from "@/components/ui/page";
import { Prose } from "@/components/ui/text";
import { oneLine } from "@/server/base/visible";
import { needingPerson } from "@/server/receipt/approval-sentences";
import { counted, formatSpend } from "@/server/receipt/figures";
import type { Receipt } from "@/server/receipt/receipt";
import type { BodyProps } from "./body";
import { Decision } from "./decision";
import { Left, READ_ONCE, Shown } from "./shown";

const FIRST_FILES = 8;

export function ReceiptBody(props: BodyProps): ReactNode {
  const query = useQuery(useTRPC().runs.get.queryOptions({ runId: props.item.id }, READ_ONCE));
  return (
    <Shown query={query} onShown={props.onShown}>
      {({ receipt }) =>
        receipt ? (
          <>
            <Gist {...receipt} />
            <Review {...props} receipt={receipt} />
          </>
        ) : (
          <Left />
        )
      }
    </Shown>
  );
}

export function Gist({
  runId,
  stop,
  notVerified,
  risks,
  verified,
  changed,
  resultTree,
  cost,
  attempts,
}: Receipt): ReactNode {
  const lines = (texts: string[], look?: string): ReactNode =>
    texts.length > 0 ? texts.map((text, index) => <Prose key={index} text={text} className={look} />) : null;
  return (
    <>
      <Facts
        rows={{
          Stopped: stop && <Prose text={stop.detail} />,
          "Not verified": lines(
            notVerified.map(({ name, reason }) => `${name}: ${reason}`),
            "text-warn",
          ),
          Risks: lines(risks.map(({ text }) => text)),
          Verified: verified.length > 0 ? oneLine(verified.map(({ name }) => name).join(", ")) : null,
          Changed: (
            <ul>
              {changed.length === 0 && <li>Nothing</li>}
              {changed.slice(0, FIRST_FILES).map((change) => (
                <li key={change.path}>
                  <ChangeName {...change} />
                </li>
              ))}
              {changed.length > FIRST_FILES && <li className="text-muted">and {changed.length - FIRST_FILES} more</li>}
            </ul>
          ),
          Cost: `${formatSpend(cost)}, in ${counted(attempts, "attempt")}`,
        }}
      />
      {changed.length > 0 && (
        <div className="panel">
          <Disclosure
            summary={
              <span className="text-muted" data-key="v">
                The diff
              </span>
            }
          >
            <div className="p-2">
              <RunDiff runId={runId} tree={resultTree} />
            </div>
          </Disclosure>
        </div>
      )}
    </>
  );
}

/** Only a verified result is accepted here. Vouching for any other takes its whole receipt. */
function Review({ receipt, item, hasLeft, onDecided }: BodyProps & { receipt: Receipt }): ReactNode {
  const { runId, verdict, approvalRequired } = receipt;
  const { runs } = useTRPCClient();
  const time = useReviewTime(runId, useCan("reviewer") && !hasLeft);
  const [isRejecting, setIsRejecting] = useState(false);
  const review = useMutation({
    async mutationFn(reason: string | null) {
      await time.report();
      const seen = { runId, receiptSeq: receipt.journalHead.seq };
      await (reason === null ? runs.accept.mutate({ ...seen, approved: [] }) : runs.reject.mutate({ ...seen, reason }));
    },
    onSuccess: (_, reason) =>
      onDecided({ agrees: reason === null, words: `You ${reason === null ? "accepted" : "rejected"} this result.` }),
  });
  if (isRejecting) {
    return (
      <WordsForm
        purpose="reject"
        busy={review.isPending}
        failure={review.error && <Notice tone="bad">{explain(review.error)}</Notice>}
        onSend={review.mutate}
        onCancel={() => setIsRejecting(false)}
      />
    );
  }
  return (
    <Decision needs="reviewer" hasLeft={hasLeft} doing={review}>
      {verdict === "verified" && needingPerson(approvalRequired).length === 0 ? (
        <ApproveButton data-key="a" busy={review.isPending} onApprove={() => review.mutate(null)}>
          Accept
        </ApproveButton>
      ) : (
        <ButtonLink href={item.page} prefetch={false} variant="primary" data-key="a">
          Review in full
        </ButtonLink>
      )}
      <Button data-key="d" disabled={review.isPending} onClick={() => setIsRejecting(true)}>
        Reject…
      </Button>
    </Decision>
  );
}
