import { Bot, ListChecks, UserPen } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { eventPath } from "@/components/run/step-links";
import { StatusText } from "@/components/ui/badge";
import { Prose } from "@/components/ui/text";
import {
  CAUSE_WORDS,
  describeLabeller,
  describeLabels,
  type Cause,
  type Citation,
  type LabelCounts,
  type Labeller,
} from "@/server/run/diagnosis";

export const COLOURS: Record<Cause, string> = {
  unclear_contract: "light-dark(#a3328f, #f093df)",
  missing_context: "light-dark(#0b7f8c, #56cfdc)",
  wrong_tool: "light-dark(#d08a12, #f0c068)",
  missing_guardrail: "light-dark(#b3212d, #ff8087)",
  weak_verification: "var(--color-accent)",
  lost_state: "light-dark(#6f9114, #b9d35c)",
  bad_recovery: "light-dark(#7a4a21, #c08a5c)",
  too_thin: "light-dark(#a4a6b3, #666a7a)",
  infrastructure: "var(--color-muted)",
};

const ICONS = { rules: ListChecks, model: Bot, person: UserPen };

export function CauseName({ cause }: { cause: Cause }): ReactNode {
  return (
    <span className="inline-flex items-center gap-1.5 whitespace-nowrap">
      <span aria-hidden className="size-2.5 shrink-0 rounded-xs" style={{ background: COLOURS[cause] }} />
      {CAUSE_WORDS[cause]}
    </span>
  );
}

export function LabelledBy({ by }: { by: Labeller }): ReactNode {
  const Icon = ICONS[by.kind];
  return (
    <span className={`inline-flex min-w-0 gap-1 text-xs ${by.kind === "model" ? "text-warn" : "text-muted"}`}>
      <Icon className="mt-px size-3.5 shrink-0" />
      <Prose text={describeLabeller(by)} />
    </span>
  );
}

/** Nothing when rules made every label. */
export function LabelsNote({ labels }: { labels: LabelCounts }): ReactNode {
  return (
    <>
      {labels.model > 0 && <StatusText label={describeLabels({ ...labels, person: 0 })} tone="warn" icon={Bot} />}
      {labels.person > 0 && (
        <StatusText label={describeLabels({ ...labels, model: 0 })} tone="neutral" icon={UserPen} />
      )}
    </>
  );
}

export function Citations({ runId, citations }: { runId: string; citations: Citation[] }): ReactNode {
  return (
    <ol className="grid grid-cols-1 gap-1 text-sm">
      {citations.map(({ seq, why }) => (
        <li key={seq} className="grid grid-cols-[4.75rem_minmax(0,1fr)] gap-2">
          <Link href={eventPath(runId, seq)} scroll={false} className="link min-h-6 tabular-nums">
            Event {seq}
          </Link>
          <Prose text={why} className="text-muted" />
        </li>
      ))}
    </ol>
  );
}
