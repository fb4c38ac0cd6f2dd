import { clsx } from "clsx";
import { GitBranch, History } from "lucide-react";
import type { ReactNode } from "react";
import { DialNote } from "@/components/autonomy/dial-note";
import { RunLink } from "@/components/control/family";
import { REVIEW, VERDICT } from "@/components/ui/statuses";
import { Code, Output, Prose } from "@/components/ui/text";
import { TimeAgo } from "@/components/ui/time";
import { TONE_SURFACE, TONE_TEXT } from "@/components/ui/tone";
import { oneLine } from "@/server/base/visible";
import type { Receipt } from "@/server/receipt/receipt";
import { Comments } from "./comments";
import { ReviewActions } from "./review-actions";
import { meaningOf } from "./verdict-meaning";

export function VerdictBanner({ receipt }: { receipt: Receipt }): ReactNode {
  const { label, tone, icon: Icon } = VERDICT[receipt.verdict];
  return (
    <section
      aria-label="Verdict"
      tabIndex={-1}
      className={clsx("mb-6 overflow-clip rounded-lg border outline-none", TONE_SURFACE[tone])}
    >
      <div className="flex flex-wrap items-center gap-x-6 gap-y-3 p-4">
        <div className="flex grow basis-80 gap-3">
          <Icon className={clsx("size-7", TONE_TEXT[tone])} />
          <div className="min-w-0 text-sm">
            <h2 className={clsx("text-lg font-semibold tracking-tight", tone !== "neutral" && TONE_TEXT[tone])}>
              {label}
            </h2>
            <p>{meaningOf(receipt)}</p>
            {receipt.stop && <Prose text={receipt.stop.detail} />}
            {receipt.attested && (
              <p>
                Belay checked <Code text={receipt.attested.ref} className="font-medium" />
                {receipt.attested.forDelivery
                  ? " again, on top of a target that had moved."
                  : ". The work was done elsewhere."}
              </p>
            )}
          </div>
        </div>
        <ReviewActions />
      </div>
      {receipt.stop?.stderr?.length ? (
        <div className="border-t bg-panel">
          <p className="px-3 pt-2 text-xs text-muted">The agent's last lines on stderr</p>
          <Output text={receipt.stop.stderr.join("\n")} />
        </div>
      ) : null}
      <div aria-live="polite">
        {receipt.supersedes && (
          <p className="flex gap-3 border-t bg-panel px-4 py-2 text-sm">
            <History className="mx-1.5 mt-0.5 text-muted" />
            <span>
              {receipt.takenAttempt
                ? `With the files of attempt ${receipt.takenAttempt}`
                : "After a ruling or a settled effect"}
              , this receipt replaces the one as of event {receipt.supersedes.seq}.
            </span>
          </p>
        )}
        {receipt.review && <Review receipt={receipt} review={receipt.review} />}
        {/* A ruling gives a new receipt, which the dial looks at again. */}
        <DialNote key={`${receipt.journalHead.seq} ${receipt.review?.at}`} receipt={receipt} />
      </div>
    </section>
  );
}

function Review({ receipt, review }: { receipt: Receipt; review: NonNullable<Receipt["review"]> }): ReactNode {
  const { label, tone, icon: Icon } = REVIEW[review.decision];
  return (
    <div className="flex gap-3 border-t bg-panel px-4 py-3 text-sm">
      <Icon className={clsx("mx-1.5 mt-0.5", TONE_TEXT[tone])} />
      <div className="grid min-w-0 gap-1">
        <p>
          <span className="font-medium">
            {label} by {oneLine(review.by)}
          </span>{" "}
          <span className="text-muted">
            <TimeAgo at={review.at} />
          </span>
        </p>
        {review.reason && <Prose text={review.reason} />}
        {review.comments && <Comments comments={review.comments} />}
        {review.followUp && (
          <p className="text-muted">
            The work goes on in <RunLink runId={review.followUp} />.
          </p>
        )}
        {review.delivery && (
          <p className="text-muted">
            <GitBranch className="mr-1 inline size-3.5" />
            <Code text={review.delivery.branch} className="font-medium text-ink select-all" /> in{" "}
            <Code text={review.delivery.repository} />
          </p>
        )}
        {review.decision === "accepted" && !review.delivery && !receipt.parent && (
          <p className="text-muted">
            {receipt.base.commit ? (
              <>
                The repository is not on this server. To get the branch, run{" "}
                <Code text={`belay fetch ${receipt.runId}`} className="font-medium text-ink select-all" /> in a clone.
              </>
            ) : (
              "The source is not a local git repository, so there is no branch. Download the patch to apply the result."
            )}
          </p>
        )}
      </div>
    </div>
  );
}
