import { Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { StatusText, type Status } from "@/components/ui/badge";
import { Disclosure } from "@/components/ui/disclosure";
import { FirstFew } from "@/components/ui/first-few";
import { Item } from "@/components/ui/item";
import { CHECK, HIDDEN } from "@/components/ui/statuses";
import { Command, Output, Prose } from "@/components/ui/text";
import { oneLine } from "@/server/base/visible";
import { formatDuration, formatTests } from "@/server/receipt/figures";
import type { CheckResult } from "@/server/run/evidence";
import { endingOf, succeeded } from "@/server/run/stops";
import type { CommandOutcome } from "@/server/run/values";
import { Artifacts } from "./artifacts";
import { picturesAmong } from "./pictures";
import { TestList } from "./test-list";

/** It starts open when there is something to look into. */
export function CheckRow({ runId, check }: { runId: string; check: CheckResult }): ReactNode {
  const { name, status, hidden, reason, outcome, tests, cases = [], findings = [], risks = [], artifacts = [] } = check;
  // Only a command check has a list of tests, if an empty one. The `run` of a declared check is a description.
  const isCommand = check.cases !== undefined;
  const summary = (
    <RowSummary
      name={name}
      detail={tests ? formatTests(tests) : isCommand && outcome ? endingOf(outcome) : undefined}
      outcome={outcome}
      status={CHECK[status]}
    >
      {hidden && <StatusText {...HIDDEN} />}
    </RowSummary>
  );
  return (
    <Disclosure summary={summary} startsOpen={status !== "passed" || picturesAmong(artifacts).length > 0}>
      <div className="ml-2 divide-y border-l sm:ml-4.5">
        {isCommand ? <Command text={check.run} /> : <Prose text={check.run} className="bg-sunken px-3 py-2 text-sm" />}
        {reason && <Prose text={reason} className="px-3 py-2 text-sm" />}
        <TestList cases={cases} counts={tests} />
        <FirstFew items={findings} noun="finding">
          {(finding, index) => (
            <Item key={index} icon={<Info className="text-muted" />}>
              <Prose text={finding} />
            </Item>
          )}
        </FirstFew>
        {risks.map((risk, index) => (
          <Item key={index} icon={<TriangleAlert className="text-warn" />}>
            <Prose text={risk} className="first-letter:uppercase" />
          </Item>
        ))}
        <Artifacts runId={runId} artifacts={artifacts} />
        {outcome &&
          (cases.length > 0 ? (
            <Disclosure summary={<span className="text-muted">Whole output</span>}>
              <Output text={outcome.output} />
            </Disclosure>
          ) : (
            <Output text={outcome.output} />
          ))}
      </div>
    </Disclosure>
  );
}

export function SetupRow({ command, outcome }: { command?: string; outcome: CommandOutcome }): ReactNode {
  const ok = succeeded(outcome);
  const status = ok ? { ...CHECK.passed, label: "Done", tone: "neutral" as const } : CHECK.failed;
  return (
    <Disclosure
      summary={<RowSummary name="Set-up" detail={endingOf(outcome)} outcome={outcome} status={status} />}
      startsOpen={!ok}
    >
      {command && <Command text={command} />}
      <Output text={outcome.output} />
    </Disclosure>
  );
}

export function RowSummary({
  name,
  detail,
  outcome,
  status,
  children,
}: {
  name: string;
  detail: string | undefined;
  outcome: CommandOutcome | undefined;
  status: Status;
  children?: ReactNode;
}): ReactNode {
  return (
    <>
      <span className="flex min-w-0 grow flex-wrap items-center gap-x-2">
        <span className="font-medium">{oneLine(name)}</span> {children}{" "}
        {detail && <span className="text-xs text-muted">{detail}</span>}
      </span>
      {outcome && (
        <span className="shrink-0 text-xs text-muted tabular-nums max-sm:hidden">
          {formatDuration(outcome.durationMs)}
        </span>
      )}
      <StatusText {...status} />
    </>
  );
}
