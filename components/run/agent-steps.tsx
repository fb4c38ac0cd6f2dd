import { Bot, MessageSquare, Plug, SquareTerminal, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Disclosure } from "@/components/ui/disclosure";
import { Code, Output, Prose } from "@/components/ui/text";
import { oneLine } from "@/server/base/visible";
import type { EventOf } from "@/server/run/events";
import { Step, StepText, Titled } from "./step";
import { eventsOf, type Entry } from "./story";

/** What an outside agent said or printed with nothing else in between. */
export function SpeechStep({ entry }: { entry: Entry & { kind: "speech" } }): ReactNode {
  const { channel } = entry;
  const text = eventsOf(entry, "agent.said").reduce((all, event) => all + event.text, "");
  if (channel === "message") {
    return (
      <Step icon={MessageSquare}>
        <StepText>
          <Prose text={text} />
        </StepText>
      </Step>
    );
  }
  return (
    <Step icon={channel === "thought" ? MessageSquare : SquareTerminal}>
      {channel === "thought" ? (
        <div className="panel border-dashed">
          <Disclosure summary={<span className="text-muted">Reasoning</span>}>
            <Prose text={text} className="px-3 py-2 text-sm text-muted" />
          </Disclosure>
        </div>
      ) : (
        <div className="panel divide-y">
          <p className="px-3 py-1.5 text-xs text-muted">The agent's {channel}</p>
          <Output text={text} />
        </div>
      )}
    </Step>
  );
}

export function AgentStep({
  event,
}: {
  event: EventOf<"agent.started" | "agent.invited" | "agent.failed">;
}): ReactNode {
  if (event.type === "agent.invited") {
    return (
      <Step icon={Plug}>
        <Titled title={`${oneLine(event.by.name)} made a token for the remote agent`} />
      </Step>
    );
  }
  if (event.type === "agent.started") {
    return (
      <Step icon={Bot}>
        <StepText>
          <p className="text-muted">
            {event.resumed ? "Resumed" : "Started"} <Code text={event.program} className="text-ink" /> in the sandbox
          </p>
        </StepText>
      </Step>
    );
  }
  return (
    <Step icon={TriangleAlert} tone="bad">
      <Titled title="The agent could not go on" text={event.stop.detail} />
    </Step>
  );
}
