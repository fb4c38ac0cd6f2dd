import { ArrowRight, Trophy } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { Answer } from "@/components/approvals/answer";
import { CallOutput } from "@/components/run/call-result";
import { Step, Titled } from "@/components/run/step";
import { eventsOf, type Entry } from "@/components/run/story";
import { TracesLeft } from "@/components/run/traces-left";
import { StatusText } from "@/components/ui/badge";
import { ButtonLink } from "@/components/ui/button";
import { Disclosure } from "@/components/ui/disclosure";
import { Facts } from "@/components/ui/page";
import { RUN_STATUS } from "@/components/ui/statuses";
import { Code, Prose } from "@/components/ui/text";
import { oneLine } from "@/server/base/visible";
import { counted, formatDuration, formatSpend, formatUsd } from "@/server/receipt/figures";
import type { PlannedChild } from "@/server/run/child-events";
import { winnerOf } from "@/server/run/contest";
import type { EventOf } from "@/server/run/events";
import type { RunState } from "@/server/run/state";
import { endOf, ROLE, standingOf } from "./standings";
import { useChildAtWork } from "./use-children";

/** A child run in its parent's trace: what it was given, how it stands, and the way to its own trace. */
export function ChildStep({ entry, child, runId }: { entry: Entry; child: PlannedChild; runId: string }): ReactNode {
  const report = eventsOf(entry, "child.reported")[0]?.report;
  const [result] = eventsOf(entry, "call.finished");
  const atWork = useChildAtWork(runId, child.runId, !report);
  const figures = report ?? atWork;
  const { role, label, task, readOnly, tools, budget } = child;
  const status = report ? endOf(role, report.verdict) : atWork ? standingOf(role, atWork) : RUN_STATUS.queued;
  const summary = (
    <>
      <span className="shrink-0 font-medium">{ROLE[role].label}</span>
      <span className="min-w-0 grow truncate text-muted">{oneLine(label)}</span>
      <StatusText {...status} />
    </>
  );
  const limits = [counted(budget.turns, "turn"), ...(budget.usd === undefined ? [] : [formatUsd(budget.usd)])];
  const facts = [
    ...(readOnly ? ["Read-only"] : report ? [`${counted(report.changed, "file")} changed`] : []),
    ...(figures ? [counted(figures.turns, "turn"), formatDuration(figures.activeMs), formatSpend(figures.cost)] : []),
  ];
  return (
    <Step icon={ROLE[role].icon}>
      <div className="panel divide-y" data-child={role}>
        <Disclosure summary={summary}>
          <div className="px-3 py-2">
            <Facts
              rows={{
                Task: task && <Prose text={task} />,
                Tools: tools && <Code text={[...tools, "finish"].join(", ")} />,
                Budget: limits.join(", "),
              }}
            />
          </div>
        </Disclosure>
        {result && <CallOutput runId={runId} result={result} />}
        <p className="flex flex-wrap items-center justify-between gap-x-3 px-3 py-1.5 text-xs leading-5 text-muted">
          <span className="tabular-nums">{facts.join(" · ")}</span>
          {figures && (
            <Link href={`/runs/${child.runId}`} className="flex items-center gap-1 text-accent hover:underline">
              Its trace <ArrowRight className="size-3.5" />
            </Link>
          )}
        </p>
      </div>
      {eventsOf(entry, "approval.answered").map(({ approvalId, answer }) => (
        <div key={approvalId} className="px-3">
          <Answer answer={answer} expired={false} />
        </div>
      ))}
      <TracesLeft events={entry.events} />
    </Step>
  );
}

export function ChoiceStep({ event, run }: { event: EventOf<"candidate.chosen">; run: RunState }): ReactNode {
  return (
    <Step icon={Trophy} tone="accent">
      <Titled title={`The winner is ${oneLine(winnerOf(run)?.label ?? "")}`} text={event.reason} />
      <ButtonLink href={`/runs/${run.runId}?tab=candidates`} className="justify-self-start">
        Compare the candidates <ArrowRight />
      </ButtonLink>
    </Step>
  );
}
