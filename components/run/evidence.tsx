import { CircleCheck, CircleX, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { StatusText, type Status } from "@/components/ui/badge";
import { Disclosure } from "@/components/ui/disclosure";
import { Code, Command, Output, Prose } from "@/components/ui/text";
import { oneLine } from "@/server/base/visible";
import { formatDuration, formatTests } from "@/server/receipt/figures";
import type { CheckResult } from "@/server/run/records";
import type { Verification } from "@/server/run/state";
import { endingOf, succeeded } from "@/server/run/stops";
import type { CommandOutcome } from "@/server/run/values";

const MAX_VIOLATIONS_LISTED = 20;

export const CHECK: Record<CheckResult["status"], Status> = {
  passed: { label: "Passed", tone: "good", icon: CircleCheck },
  failed: { label: "Failed", tone: "bad", icon: CircleX },
  no_evidence: { label: "No evidence", tone: "warn", icon: TriangleAlert },
};

/** The rows of one verification: broken clauses, set-up and each check. */
export function VerificationRows({
  verification: { violations, setup, checks },
  setupCommand,
}: {
  verification: Pick<Verification, "violations" | "setup" | "checks">;
  setupCommand?: string;
}): ReactNode {
  return (
    <>
      {violations.slice(0, MAX_VIOLATIONS_LISTED).map(({ path, clause }) => (
        <p key={`${clause} ${path}`} className="flex gap-2 px-3 py-2 text-sm">
          <CircleX className="mt-0.5 text-bad" />
          <span>
            <Code text={path} />{" "}
            {clause === "scope" ? "changed outside the scope." : "changed although it is protected."}
          </span>
        </p>
      ))}
      {violations.length > MAX_VIOLATIONS_LISTED && (
        <p className="px-3 py-2 text-sm text-muted">And {violations.length - MAX_VIOLATIONS_LISTED} more.</p>
      )}
      {setup && <SetupRow command={setupCommand} outcome={setup} />}
      {checks.map((check) => (
        <CheckRow key={check.name} check={check} startsOpen={check.status !== "passed"} />
      ))}
    </>
  );
}

export function CheckRow({ check, startsOpen }: { check: CheckResult; startsOpen: boolean }): ReactNode {
  const { name, tests, outcome, failures = [], reason } = check;
  const summary = (
    <RowSummary
      name={name}
      detail={tests ? formatTests(tests) : endingOf(outcome)}
      outcome={outcome}
      status={CHECK[check.status]}
    />
  );
  return (
    <Disclosure summary={summary} startsOpen={startsOpen}>
      <Command text={check.run} />
      {reason && <Prose text={reason} className="px-3 py-2 text-sm" />}
      {failures.map((failure, index) => (
        <div key={index}>
          <p className="-mb-1 flex gap-2 px-3 pt-2 text-sm font-medium">
            <CircleX className="mt-0.75 size-3.5 text-bad" /> {oneLine(failure.name)}
          </p>
          <Output text={failure.message} />
        </div>
      ))}
      {failures.length > 0 ? (
        <Disclosure summary={<span className="text-muted">Whole output</span>}>
          <Output text={outcome.output} />
        </Disclosure>
      ) : (
        <Output text={outcome.output} />
      )}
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

function RowSummary({
  name,
  detail,
  outcome,
  status,
}: {
  name: string;
  detail: string;
  outcome: CommandOutcome;
  status: Status;
}): ReactNode {
  return (
    <>
      <span className="flex min-w-0 grow flex-wrap items-baseline gap-x-2">
        <span className="font-medium">{oneLine(name)}</span> <span className="text-xs text-muted">{detail}</span>
      </span>
      <span className="shrink-0 text-xs text-muted tabular-nums max-sm:hidden">
        {formatDuration(outcome.durationMs)}
      </span>
      <StatusText {...status} />
    </>
  );
}
