import { CircleCheck, CircleX, Dot, Milestone, Repeat } from "lucide-react";
import type { ReactNode } from "react";
import { Step, StepText } from "@/components/run/step";
import type { Status } from "@/components/ui/badge";
import { Prose } from "@/components/ui/text";
import type { RunState } from "@/server/run/state";
import type { WorkflowEvent } from "@/server/workflow/events";
import { wordsOf, type Words } from "@/server/workflow/words";

const LOOKS: Record<Words[number][0], Omit<Status, "label">> = {
  heading: { icon: Milestone, tone: "neutral" },
  plain: { icon: Dot, tone: "neutral" },
  quiet: { icon: Dot, tone: "neutral" },
  good: { icon: CircleCheck, tone: "good" },
  bad: { icon: CircleX, tone: "bad" },
  warn: { icon: Repeat, tone: "warn" },
};

/** An event of a workflow in its trace, in the words that the command line has for it. */
export function WorkflowStep({ event, run }: { event: WorkflowEvent; run: RunState }): ReactNode {
  const lines = wordsOf(event, run);
  return (
    <Step {...LOOKS[lines[0]?.[0] ?? "quiet"]}>
      <StepText>
        {lines.map(([tone, text], at) => (
          <Prose key={at} text={text} className={tone === "quiet" ? "text-muted" : "font-medium"} />
        ))}
      </StepText>
    </Step>
  );
}
