import { ScanEye } from "lucide-react";
import { createContext, use, type Context, type ReactNode } from "react";
import { ButtonLink } from "@/components/ui/button";
import type { JournalEvent } from "@/server/run/events";

/** The id of the run whose trace this is. */
export const TracedRun: Context<string | undefined> = createContext<string | undefined>(undefined);

export function contextPath(runId: string, turn?: number): string {
  return `/runs/${runId}/context${turn === undefined ? "" : `?turn=${turn}`}`;
}

/** For a step of the trace. Nothing unless the step comes from a turn of the built-in agent. */
export function ContextLink({ events: [first] }: { events: JournalEvent[] }): ReactNode {
  const runId = use(TracedRun);
  if (runId === undefined || first?.type !== "model.replied") return null;
  return (
    <ButtonLink href={contextPath(runId, first.turn)} prefetch={false}>
      <ScanEye /> Context of turn {first.turn}
    </ButtonLink>
  );
}
