import { OctagonAlert, Send } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { Badge, StatusText, type Status } from "@/components/ui/badge";
import { Facts } from "@/components/ui/page";
import { SCRIPTED } from "@/components/ui/statuses";
import { Code, Prose } from "@/components/ui/text";
import { TimeAgo } from "@/components/ui/time";
import type { ApprovalListItem } from "@/server/api/views";
import { oneLine } from "@/server/base/visible";
import { howToUndo, whatWillHappen } from "@/server/run/approvals";
import type { ApprovalRequest } from "@/server/run/records";
import { Evidence } from "./evidence";
import { HeldCall, RawCall } from "./held-call";

export const RISKS: Partial<Record<ApprovalRequest["risk"], Status>> = {
  external: { label: "External", tone: "warn", icon: Send },
  irreversible: { label: "Irreversible", tone: "bad", icon: OctagonAlert },
};

/** Names the run of the card inside. */
export function RunGroup({
  approval: { run, runId },
  children,
}: {
  approval: ApprovalListItem;
  children: ReactNode;
}): ReactNode {
  return (
    <section aria-label={oneLine(run.name)} className="panel divide-y">
      <header className="flex items-center gap-3 bg-sunken px-4 py-2.5">
        <div className="min-w-0 grow">
          <div className="flex flex-wrap items-center gap-x-2.5">
            <h2 className="font-medium">
              <Link href={`/runs/${runId}`} prefetch={false} className="hover:underline">
                {oneLine(run.name)}
              </Link>
            </h2>
            {run.scripted && <StatusText {...SCRIPTED} />}
          </div>
          <p className="truncate text-sm text-muted">{oneLine(run.objective)}</p>
        </div>
      </header>
      {children}
    </section>
  );
}

export function ApprovalCard({ approval, children }: { approval: ApprovalListItem; children: ReactNode }): ReactNode {
  const mark = RISKS[approval.risk];
  return (
    <article aria-label={`${approval.tool} in ${oneLine(approval.run.name)}`} className="grid grid-cols-1 gap-3 p-4">
      <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
        <h3 className="min-w-0 font-medium">{whatWillHappen(approval)}</h3>
        {mark && <Badge {...mark} />}
        <p className="text-xs text-muted max-sm:w-full sm:ml-auto">
          <TimeAgo at={approval.answeredAt ?? approval.requestedAt} />
        </p>
      </div>
      <WholeRequest {...approval} />
      {children}
    </article>
  );
}

/** The call, why it is held, and its evidence. */
export function WholeRequest(request: ApprovalRequest): ReactNode {
  return (
    <>
      <HeldCall {...request} />
      <WhyHeld {...request} />
      <div className="panel divide-y empty:hidden">
        {request.kind !== "gate" && <Evidence id={request.id} />}
        {request.kind === "call" && <RawCall {...request} />}
      </div>
    </>
  );
}

export function WhyHeld(request: ApprovalRequest): ReactNode {
  const { kind, rule, reason } = request;
  if (kind === "question" || kind === "gate") return null;
  const undoing = howToUndo(request);
  const why = (
    <>
      <Prose text={reason} />
      <Code text={rule} className="text-muted" />
    </>
  );
  return (
    <Facts
      rows={{
        "Why held": why,
        Undo: undoing && <span className={undoing.possible ? "" : "text-warn"}>{undoing.text}</span>,
      }}
    />
  );
}
