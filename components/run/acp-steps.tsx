import { Download, MessageSquareReply } from "lucide-react";
import type { ReactNode } from "react";
import { Disclosure } from "@/components/ui/disclosure";
import { Code, Output } from "@/components/ui/text";
import type { EventOf } from "@/server/run/events";
import { Step, StepText } from "./step";
import { eventsOf, type CallEntry } from "./story";

export function AcpStep({ event }: { event: EventOf<"agent.installing" | "agent.prompted"> }): ReactNode {
  if (event.type === "agent.installing") {
    return (
      <Step icon={Download}>
        <StepText>
          <p className="text-muted">
            Installing <Code text={event.program} className="text-ink" />, for this run and later ones
          </p>
        </StepText>
      </Step>
    );
  }
  return (
    <Step icon={MessageSquareReply}>
      <div className="panel border-dashed">
        <Disclosure summary={<span className="text-muted">What Belay told the agent</span>}>
          <Output text={event.text} />
        </Disclosure>
      </div>
    </Step>
  );
}

/** Under a call that a rule would have held or refused, had the agent asked. */
export function Unasked({ entry }: { entry: CallEntry }): ReactNode {
  const rule = eventsOf(entry, "agent.acted")[0]?.heldBy;
  if (rule === undefined) return null;
  return (
    <p className="px-3 text-xs text-warn">
      The agent did not ask, so <Code text={rule} /> did not hold this call.
    </p>
  );
}
