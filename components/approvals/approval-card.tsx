import Link from "next/link";
import type { ReactNode } from "react";
import { StatusText } from "@/components/ui/badge";
import { SCRIPTED } from "@/components/ui/statuses";
import { Code, Prose } from "@/components/ui/text";
import { TimeAgo } from "@/components/ui/time";
import type { ApprovalListItem } from "@/server/api/views";
import { oneLine } from "@/server/base/visible";
import type { ApprovalRequest } from "@/server/run/records";
import { HeldCall } from "./held-call";

export function ApprovalCard({ approval, children }: { approval: ApprovalListItem; children: ReactNode }): ReactNode {
  const { run } = approval;
  return (
    <article aria-label={`${approval.tool} in ${oneLine(run.name)}`} className="panel">
      <header className="border-b bg-sunken px-4 py-2.5">
        <div className="flex flex-wrap items-center gap-x-2.5">
          <h2 className="font-medium">
            <Link href={`/runs/${approval.runId}`} prefetch={false} className="hover:underline">
              {oneLine(run.name)}
            </Link>
          </h2>
          {run.scripted && <StatusText {...SCRIPTED} />}
          <span className="ml-auto text-xs text-muted">
            <TimeAgo at={approval.answeredAt ?? approval.requestedAt} />
          </span>
        </div>
        <p className="truncate text-sm text-muted">{oneLine(run.objective)}</p>
      </header>
      <div className="grid grid-cols-1 gap-3 p-4">
        <WhyHeld {...approval} />
        <HeldCall {...approval} />
        {children}
      </div>
    </article>
  );
}

export function WhyHeld({ tool, rule, reason }: Pick<ApprovalRequest, "tool" | "rule" | "reason">): ReactNode {
  return (
    <div className="text-sm">
      <Prose text={reason} />
      <p className="text-xs leading-5 text-muted">
        <Code text={tool} className="text-ink" /> held by <Code text={rule} className="text-ink" />
      </p>
    </div>
  );
}
