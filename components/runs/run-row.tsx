import { Wallet } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { DECISION } from "@/components/autonomy/looks";
import { bestOfMark } from "@/components/children/standings";
import { REBASED } from "@/components/delivery/states";
import { ROLLBACK } from "@/components/effects/standings";
import { Badge, StatusText } from "@/components/ui/badge";
import { agentMark, ATTESTED, REVIEW, RUN_STATUS, SCRIPTED, VERDICT } from "@/components/ui/statuses";
import { TimeAgo } from "@/components/ui/time";
import { STAGE, WORKFLOW } from "@/components/workflow/looks";
import type { RunListItem } from "@/server/api/views";
import { oneLine } from "@/server/base/visible";
import { counted, formatUsd } from "@/server/receipt/figures";
import type { StageLine } from "@/server/workflow/view";

export function RunRow({ run, children }: { run: RunListItem; children?: ReactNode }): ReactNode {
  const hasAgent = Boolean(run.model ?? run.agent ?? run.bestOf);
  return (
    <li>
      <Link
        href={run.verdict ? `/runs/${run.id}/receipt` : `/runs/${run.id}`}
        prefetch={false}
        className="grid grid-cols-[minmax(0,1fr)_auto] items-start gap-x-4 gap-y-1.5 px-4 py-3 -outline-offset-2 hover:bg-sunken md:grid-cols-[6rem_minmax(0,1fr)_auto] md:items-center"
      >
        <div className="flex max-md:col-start-2 max-md:row-start-1">
          <Badge {...(run.verdict ? VERDICT[run.verdict] : RUN_STATUS[run.status])} />
        </div>
        <div>
          <p className="flex items-center gap-x-2.5 max-md:flex-wrap">
            <span className="truncate font-medium">{oneLine(run.name)}</span>
            {children}
            {run.cap && run.status === "waiting" && (
              <StatusText label={`At the ${run.cap.period} cap`} tone="warn" icon={Wallet} />
            )}
            {run.bestOf && <StatusText {...bestOfMark(run.bestOf)} />}
            {run.scripted && <StatusText {...SCRIPTED} />}
            {run.agent && <StatusText {...agentMark(run.agent)} />}
            {run.stage && <StatusText {...STAGE} />}
            {!hasAgent && !run.stage && (
              <StatusText
                {...(run.workflow ? WORKFLOW : run.rollbackOf ? ROLLBACK : run.verifiesFor ? REBASED : ATTESTED)}
              />
            )}
          </p>
          <p className="truncate text-sm text-muted">{oneLine(run.title ?? run.objective)}</p>
        </div>
        <div className="flex flex-wrap items-center gap-x-3 text-xs text-muted tabular-nums max-md:col-span-2 md:grid md:grid-cols-[6.5rem_5.5rem_5.5rem] md:gap-y-1">
          <span className="flex max-md:empty:hidden md:row-span-2">
            {run.review ? (
              <StatusText
                {...(run.audit === "rejected"
                  ? REVIEW.rejected
                  : run.autoAccepted
                    ? DECISION.accepted
                    : REVIEW[run.review])}
              />
            ) : (
              run.verdict &&
              !run.rollbackOf &&
              !run.verifiesFor && <span className="font-medium text-accent">Awaiting review</span>
            )}
          </span>
          <span>
            {run.workflow
              ? progressOf(run.workflow.stages)
              : run.bestOf
                ? counted(run.bestOf, "candidate")
                : hasAgent
                  ? counted(run.attempts, "attempt")
                  : "No agent"}
          </span>
          <span className="md:text-right">
            <TimeAgo at={run.createdAt} />
          </span>
          <span>{formatUsd(run.cost.usd)}</span>
          <span className="truncate text-right max-md:hidden">{oneLine(run.author)}</span>
        </div>
      </Link>
    </li>
  );
}

function progressOf(lines: StageLine[]): string {
  const at = lines.find(({ status }) => status === "asking" || status === "running" || status === "waiting");
  return at ? `At ${oneLine(at.name, 12)}` : counted(new Set(lines.map(({ name }) => name)).size, "stage");
}
