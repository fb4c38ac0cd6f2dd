import { BookMarked, Compass, ScrollText, Sparkles } from "lucide-react";
import type { ReactNode } from "react";
import { Disclosure } from "@/components/ui/disclosure";
import { Code, Prose, Verbatim } from "@/components/ui/text";
import { describeKnowledge } from "@/server/receipt/knowledge-sentences";
import type { EventOf } from "@/server/run/events";
import type { InstructionFile, KnowledgeEvent } from "@/server/run/knowledge";
import { Step, StepText } from "./step";

const ICONS = {
  "project.surveyed": Compass,
  "instructions.loaded": ScrollText,
  "documents.listed": BookMarked,
  "skill.used": Sparkles,
};

export function KnowledgeStep({ event }: { event: EventOf<KnowledgeEvent["type"]> }): ReactNode {
  const { title, warnings } = describeKnowledge(event);
  const texts = textsOf(event);
  return (
    <Step icon={ICONS[event.type]} tone={warnings.length > 0 ? "warn" : undefined}>
      <StepText>
        <Prose text={title} className="font-medium" />
        {warnings.map((warning) => (
          <Prose key={warning} text={warning} className="text-warn" />
        ))}
        {texts.length > 0 && (
          <div className="panel mt-1 divide-y">
            {texts.map(({ path, text }) => (
              <Disclosure key={path} summary={<Code text={path} />}>
                <Verbatim text={text} />
              </Disclosure>
            ))}
          </div>
        )}
      </StepText>
    </Step>
  );
}

function textsOf(event: KnowledgeEvent): InstructionFile[] {
  if (event.type === "instructions.loaded") return event.files;
  if (event.type !== "project.surveyed") return [];
  const { map, instructions } = event.survey;
  return [...(map ? [{ path: "Project map", text: map }] : []), ...instructions];
}
