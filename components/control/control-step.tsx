import { CirclePause, Gauge, GitFork, MessageSquare, Play } from "lucide-react";
import type { ReactNode } from "react";
import { Step, StepText, Titled } from "@/components/run/step";
import { Prose } from "@/components/ui/text";
import { oneLine } from "@/server/base/visible";
import { counted } from "@/server/receipt/figures";
import { listed } from "@/server/receipt/not-verified";
import { describeRaised } from "@/server/run/control";
import type { ControlEvent } from "@/server/run/fold-control";
import { pauseWords } from "@/server/run/holds";

/** What a person did to the run, or what a fork learnt of its ancestors. A reused effect shows in its call's step. */
export function ControlStep({ event }: { event: Exclude<ControlEvent, { type: "effect.reused" }> }): ReactNode {
  switch (event.type) {
    case "run.paused":
      return (
        <Step icon={CirclePause} tone="warn">
          <Titled title={oneLine(pauseWords(event))} text={event.reason} />
        </Step>
      );
    case "run.resumed":
      return (
        <Step icon={Play}>
          <Titled title={oneLine(pauseWords(event))} />
        </Step>
      );
    case "message.sent":
      return (
        <Step icon={MessageSquare} tone="accent">
          <StepText>
            <p className="font-medium">A message from {oneLine(event.by.name)}</p>
            <Prose text={event.text} />
          </StepText>
        </Step>
      );
    case "budget.raised":
      return (
        <Step icon={Gauge}>
          <Titled title={`${oneLine(event.by.name)} raised ${describeRaised(event.budget)}`} />
        </Step>
      );
    case "effects.inherited":
      return (
        <Step icon={GitFork}>
          <Titled
            title={`Inherits ${counted(event.effects.length, "effect")}, not to be sent again`}
            text={listed(event.effects.map(({ tool, id }) => `${tool} (${id})`))}
          />
        </Step>
      );
  }
}
