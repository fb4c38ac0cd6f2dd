import { clsx } from "clsx";
import { GitPullRequest, Hourglass, ReceiptText, User, Zap } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { StatusText, type Status } from "@/components/ui/badge";
import { REVIEW, RUN_STATUS, VERDICT } from "@/components/ui/statuses";
import { TimeAgo } from "@/components/ui/time";
import { TONE_SURFACE } from "@/components/ui/tone";
import { NEEDS_PERSON, WORKFLOW } from "@/components/workflow/looks";
import { formatUsd } from "@/server/receipt/figures";
import { PHASES, type Card, type Phase } from "@/server/run/board";

export const PHASE: Record<Phase, Status> = {
  queued: RUN_STATUS.queued,
  working: { ...RUN_STATUS.running, label: PHASES.working },
  person: NEEDS_PERSON,
  review: { label: PHASES.review, tone: "accent", icon: ReceiptText },
  delivering: { label: PHASES.delivering, tone: "accent", icon: GitPullRequest },
  done: { ...RUN_STATUS.finished, label: PHASES.done, tone: "good" },
};

/** What its column says already, the card leaves out: the phase under a phase, and the workflow under a stage. */
export function BoardCard({
  card,
  isAtStage,
  isOfOne,
}: {
  card: Card;
  isAtStage: boolean;
  isOfOne: boolean;
}): ReactNode {
  const { name, title, isWorkflow, phase, verdict, review, stages, waitsFor, since, origin, usd, page } = card;
  const Origin = origin.by === "trigger" ? Zap : User;
  const statuses = [isAtStage && PHASE[phase], verdict && VERDICT[verdict], review && REVIEW[review]];
  return (
    <li>
      <Link
        href={page}
        prefetch={false}
        className={clsx(
          "grid grid-cols-1 gap-1.5 rounded-lg border bg-panel p-2.5 text-xs shadow-xs hover:border-line-strong",
          phase === "person" && "border-warn/50",
        )}
      >
        {!isOfOne && (
          <span className="flex items-center gap-1 text-muted">
            {isWorkflow && <WORKFLOW.icon className="size-3.5" />}
            <span className="truncate">{name}</span>
            {stages.length > 0 && (
              <span className="ml-auto max-w-3/5 shrink-0 truncate font-medium text-ink">{stages.join(", ")}</span>
            )}
          </span>
        )}
        <span className="line-clamp-3 text-sm font-medium">{title}</span>
        <span className="flex flex-wrap gap-x-2 gap-y-1 empty:hidden">
          {statuses.map((status) => status && <StatusText key={status.label} {...status} />)}
        </span>
        {waitsFor && (
          <span
            className={clsx(
              "flex gap-1 rounded-md border px-1.5 py-1",
              TONE_SURFACE[phase === "person" ? "warn" : "neutral"],
            )}
          >
            <Hourglass className="mt-0.5 size-3 text-muted" />
            <span className="sr-only">Waits for:</span>
            <span className="line-clamp-3">{waitsFor}</span>
          </span>
        )}
        <span className="flex items-center gap-1 text-muted" title={origin.words}>
          <Origin className="size-3" />
          <span className="sr-only">Started by</span>
          <span className="truncate">{origin.words}</span>
        </span>
        <span className="flex flex-wrap justify-between gap-x-2 text-muted tabular-nums">
          <TimeAgo at={since} />
          <span>{formatUsd(usd)}</span>
        </span>
      </Link>
    </li>
  );
}
