import { ScanEye } from "lucide-react";
import Link from "next/link";
import { createContext, use, type Context, type ReactNode } from "react";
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
  const label = `Context of turn ${first.turn}`;
  return (
    <Link
      href={contextPath(runId, first.turn)}
      prefetch={false}
      aria-label={label}
      title={label}
      className="grid size-6 shrink-0 place-items-center rounded text-muted opacity-40 group-hover:opacity-100 hover:bg-wash focus-visible:opacity-100"
    >
      <ScanEye className="size-3.5" />
    </Link>
  );
}
