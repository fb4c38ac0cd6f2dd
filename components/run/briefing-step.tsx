import { BookOpen } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { Prose } from "@/components/ui/text";
import type { EventOf } from "@/server/run/events";
import { describeBriefing } from "@/server/run/memory";
import { Step, StepText } from "./step";

export function BriefingStep({
  event,
  projectId,
}: {
  event: EventOf<"memory.recalled">;
  projectId: string;
}): ReactNode {
  const { memories, warning } = event.briefing;
  return (
    <Step icon={BookOpen} tone={warning ? "warn" : undefined}>
      <StepText>
        <p className="font-medium">{describeBriefing(event.briefing)}</p>
        {warning && <Prose text={warning} className="text-warn" />}
        {memories.map(({ id, text }) => (
          <Link
            key={id}
            href={`/memory?project=${projectId}&id=${id}`}
            prefetch={false}
            className="text-muted hover:underline"
          >
            <Prose text={text} className="line-clamp-2" />
          </Link>
        ))}
      </StepText>
    </Step>
  );
}
