import { MessageSquare } from "lucide-react";
import type { ReactNode } from "react";
import { Disclosure } from "@/components/ui/disclosure";
import { Prose } from "@/components/ui/text";
import { callsOf, textOf, writtenCalls } from "@/server/run/calls";
import type { EventOf } from "@/server/run/events";
import { Step, StepText } from "./step";

const ENDINGS = {
  complete: "The model's reply was empty.",
  cut_off: "The reply was cut off at the model's output limit.",
  refused: "The provider's filter ended the reply.",
};

export function WordsStep({ event }: { event: EventOf<"model.replied"> }): ReactNode {
  const { reply, turn } = event;
  const asked = callsOf(reply, turn).length;
  const text = asked > writtenCalls(reply).length ? "" : textOf(reply).trim();
  const reasoning = reply.parts
    .flatMap((part) => (part.type === "reasoning" ? [part.text] : []))
    .join("\n\n")
    .trim();
  const faulty = reply.ending !== "complete" || asked === 0;
  return (
    <Step icon={MessageSquare} tone={faulty ? "warn" : "neutral"}>
      {reasoning && (
        <div className="panel border-dashed">
          <Disclosure summary={<span className="text-muted">Reasoning</span>}>
            <Prose text={reasoning} className="px-3 py-2 text-sm text-muted" />
          </Disclosure>
        </div>
      )}
      {(text || faulty) && (
        <StepText>
          {text && <Prose text={text} />}
          {faulty && <p className="text-warn">{ENDINGS[reply.ending]}</p>}
        </StepText>
      )}
    </Step>
  );
}
