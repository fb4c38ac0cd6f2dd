import { Scale } from "lucide-react";
import type { ReactNode } from "react";
import { Answer } from "@/components/approvals/answer";
import { questionIn } from "@/server/run/approvals";
import type { EventOf } from "@/server/run/events";
import { PendingApproval } from "./call-step";
import { RecoveryNote } from "./recovery-note";
import { Step, Titled } from "./step";
import { eventsOf, type Entry } from "./story";

/** The question that Belay itself asks between two attempts, or at a workflow's gate. */
export function ConflictStep({
  entry,
  event,
  live,
}: {
  entry: Entry;
  event: EventOf<"approval.requested">;
  live: boolean;
}): ReactNode {
  const answer = eventsOf(entry, "approval.answered")[0]?.answer;
  const expired = eventsOf(entry, "approval.expired").length > 0;
  const isPending = live && !answer && !expired;
  return (
    <Step icon={Scale} tone={isPending ? "warn" : undefined}>
      {isPending ? (
        <PendingApproval request={event.request} />
      ) : (
        <>
          <Titled
            title={
              event.request.kind === "gate" ? `A person was asked at ${event.request.rule}` : "Belay asked a person"
            }
            text={questionIn(event.request.args)}
          />
          <Answer answer={answer} expired={expired} />
        </>
      )}
      <RecoveryNote event={event} />
    </Step>
  );
}
