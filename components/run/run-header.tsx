import { ArrowLeft, ChevronRight, CopyPlus, SearchX } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { useCan } from "@/components/access/use-can";
import { bestOfMark, ROLE } from "@/components/children/standings";
import { ROLLBACK } from "@/components/effects/standings";
import { TRIAL } from "@/components/evals/looks";
import { Badge, type Status } from "@/components/ui/badge";
import { ButtonLink } from "@/components/ui/button";
import { Empty } from "@/components/ui/states";
import { agentMark, ATTESTED, SCRIPTED } from "@/components/ui/statuses";
import { Tabs } from "@/components/ui/tabs";
import { Code } from "@/components/ui/text";
import { WORKFLOW } from "@/components/workflow/looks";
import { stagePath } from "@/components/workflow/paths";
import { oneLine } from "@/server/base/visible";
import type { FamilyRecord } from "@/server/receipt/children";

export function RunHeader({
  runId,
  name,
  model,
  agent,
  rollbackOf,
  parent,
  evalId,
  bestOf,
  isWorkflow,
  hasScriptedStage,
  statuses,
  tab,
  children,
}: {
  runId: string;
  name: string;
  model: { scripted: boolean } | null;
  /** The name of an outside agent. */
  agent: string | undefined;
  rollbackOf: string | undefined;
  parent: FamilyRecord["parent"];
  /** For a trial. */
  evalId?: string | undefined;
  /** How many candidates it has. */
  bestOf: number | undefined;
  isWorkflow: boolean;
  hasScriptedStage: boolean;
  statuses: Status[];
  tab: "Graph" | "Trace" | "Candidates" | "Changes" | "Attempts" | "Contract" | "Receipt";
  children?: ReactNode;
}): ReactNode {
  const canStart = useCan("author");
  const path = `/runs/${runId}`;
  const hasAgent = Boolean(model ?? agent ?? bestOf);
  const marks = [
    ...(hasAgent || parent ? [] : [isWorkflow ? WORKFLOW : rollbackOf ? ROLLBACK : ATTESTED]),
    ...(parent ? [ROLE[parent.role]] : []),
    ...(evalId ? [TRIAL] : []),
    ...(bestOf ? [bestOfMark(bestOf)] : []),
    ...(agent ? [agentMark(agent)] : []),
    ...(model?.scripted || hasScriptedStage ? [SCRIPTED] : []),
  ];
  const tabs = [
    ...(isWorkflow ? [{ label: "Graph", href: path }] : []),
    { label: "Trace", href: isWorkflow ? `${path}?tab=trace` : path },
    ...(bestOf ? [{ label: "Candidates", href: `${path}?tab=candidates` }] : []),
    { label: "Changes", href: `${path}?tab=changes` },
    ...(hasAgent && !bestOf && parent?.role !== "subagent"
      ? [{ label: "Attempts", href: `${path}?tab=attempts` }]
      : []),
    { label: "Contract", href: `${path}?tab=contract` },
    { label: "Receipt", href: `${path}/receipt` },
  ];
  return (
    <>
      <header className="mb-2 flex items-start justify-between gap-3 sm:items-end">
        <div className="min-w-0">
          <p className="flex items-center gap-1 text-sm text-muted">
            <Link href="/runs" className="shrink-0 hover:text-ink">
              Runs
            </Link>
            <ChevronRight className="size-3.5 shrink-0" />
            <Code text={runId} className="truncate" />
          </p>
          <div className="mt-1 flex min-h-8 flex-wrap items-center gap-2">
            <h1 className="mr-1 text-xl font-semibold tracking-tight">{oneLine(name)}</h1>
            {[...statuses, ...marks].map((status) => (
              <Badge key={status.label} {...status} />
            ))}
          </div>
        </div>
        <div className="flex max-w-1/2 shrink-0 flex-wrap justify-end gap-2">
          {parent?.role === "stage" ? (
            <ButtonLink href={stagePath(parent.runId, runId)}>
              <ArrowLeft /> <span className="max-md:sr-only">Its workflow</span>
            </ButtonLink>
          ) : parent ? (
            <ButtonLink href={`/runs/${parent.runId}${parent.role === "candidate" ? "?tab=candidates" : ""}`}>
              <ArrowLeft /> <span className="max-md:sr-only">Its parent run</span>
            </ButtonLink>
          ) : evalId ? (
            <ButtonLink href={`/evals/${evalId}`}>
              <ArrowLeft /> <span className="max-md:sr-only">Its eval</span>
            </ButtonLink>
          ) : rollbackOf ? (
            <ButtonLink href={`/runs/${rollbackOf}/receipt`}>
              <ArrowLeft /> <span className="max-md:sr-only">The run that it undoes</span>
            </ButtonLink>
          ) : (
            canStart && (
              <ButtonLink href={`/contracts/new?from=${runId}`}>
                <CopyPlus /> <span className="max-md:sr-only">Edit and run again</span>
              </ButtonLink>
            )
          )}
          {children}
        </div>
      </header>
      <Tabs name="Run" tabs={tabs} current={tab} />
    </>
  );
}

export function NoSuchRun({ runId }: { runId: string }): ReactNode {
  return (
    <>
      <h1 className="sr-only">Run</h1>
      <Empty icon={SearchX} title="There is no such run" action={<ButtonLink href="/runs">Go to the runs</ButtonLink>}>
        No run here has the id <Code text={runId} className="text-ink" />.
      </Empty>
    </>
  );
}
