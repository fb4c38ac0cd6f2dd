import { GitPullRequestArrow } from "lucide-react";
import type { ReactNode } from "react";
import { RunLink } from "@/components/control/family";
import { describeMove, runsStartedBy, toneOfMove } from "@/server/receipt/deliveries";
import type { EventOf } from "@/server/run/events";
import { Step, Titled } from "./step";

export function DeliveryStep({ event: { move } }: { event: EventOf<"delivery.moved"> }): ReactNode {
  const tone = toneOfMove(move);
  return (
    <Step icon={GitPullRequestArrow} tone={tone === "quiet" ? undefined : tone}>
      <Titled title="Delivery" text={describeMove(move)} />
      {runsStartedBy(move).map((runId) => (
        <RunLink key={runId} runId={runId} />
      ))}
    </Step>
  );
}
