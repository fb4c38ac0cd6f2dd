import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import type { OutlinedStage } from "@/server/workflow/outline";
import { kindOf } from "./looks";

const MOST_SHOWN = 12;

/** A workflow's stages on a line or two, in the order in which they can run. */
export function StageChain({ stages }: { stages: OutlinedStage[] }): ReactNode {
  return (
    <ol aria-label="Stages" className="flex flex-wrap items-center gap-y-1 text-xs">
      {stages.slice(0, MOST_SHOWN).map((stage, at) => {
        const Icon = kindOf(stage).icon;
        const follows = stage.needs.includes(stages[at - 1]?.name ?? "");
        return (
          <li key={stage.name} className="flex items-center">
            {at > 0 && (follows ? <ChevronRight className="mx-px size-3 text-muted" /> : <span className="w-1.5" />)}
            <span className="flex h-6 items-center gap-1 rounded-md border bg-sunken px-1.5">
              <Icon className="size-3.5 text-muted" />
              {stage.name}
            </span>
          </li>
        );
      })}
      {stages.length > MOST_SHOWN && <li className="pl-1.5 text-muted">and {stages.length - MOST_SHOWN} more</li>}
    </ol>
  );
}
