import { CircleDashed, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { explain } from "@/components/api/failure";
import { RowSummary, SetupRow } from "@/components/evidence/check-row";
import type { Status } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Disclosure } from "@/components/ui/disclosure";
import { FirstFew } from "@/components/ui/first-few";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import { CHECK } from "@/components/ui/statuses";
import { Command, Output, Prose } from "@/components/ui/text";
import { counted, formatTests } from "@/server/receipt/figures";
import { conclusionOf, ranWhole, type TriedCheck, type TriedStatus, type Tryout } from "@/server/run/tryout";
import { withKnownFailures } from "./known-failures";
import type { Cancellable } from "./use-cancellable";

const LOOKS: Record<TriedStatus, Status> = {
  passed: CHECK.passed,
  failed: CHECK.failed,
  no_evidence: CHECK.no_evidence,
  cannot_run: { label: "Cannot run", tone: "warn", icon: TriangleAlert },
  not_run: { label: "Not run", tone: "neutral", icon: CircleDashed },
};

interface Props {
  /** Its input is the contract's text. */
  trying: Cancellable<string, Tryout>;
  text: string;
  onChange(text: string): void;
}

export function TryoutSection({ trying, text, onChange }: Props): ReactNode {
  const { result: tryout, isPending, error, input, cancel } = trying;
  if (input === undefined) return null;
  const close = <Button onClick={cancel}>{isPending ? "Cancel" : "Close"}</Button>;
  if (!tryout) {
    return (
      <Notice tone={error ? "bad" : "accent"} action={close}>
        {error ? explain(error) : "Running set-up and the checks on the untouched base…"}
      </Notice>
    );
  }
  const { base, setup, checks, refusedHosts, sandboxed } = tryout;
  const remarks = [
    ...(input === text ? [] : ["The contract has changed since this try."]),
    ...(sandboxed ? [] : ["There was no sandbox."]),
    ...(setup?.reason ? [setup.reason] : []),
    ...(refusedHosts.length > 0
      ? [`Refused hosts: ${refusedHosts.join(", ")}. List those that are needed in workspace.network.`]
      : []),
    ...base.notes,
  ];
  return (
    <Section title="On the base" note={base.commit?.slice(0, 8)}>
      <div className="grid grid-cols-1 gap-2">
        <Notice tone={ranWhole(tryout) ? "neutral" : "warn"} action={close}>
          <Prose text={[conclusionOf(tryout), ...remarks].join("\n")} />
        </Notice>
        <div className="panel divide-y empty:hidden">
          {setup?.outcome && <SetupRow outcome={setup.outcome} />}
          {checks.map((check) => (
            <TriedRow key={check.name} check={check} excused={withKnownFailures(text, check)} onChange={onChange} />
          ))}
        </div>
      </div>
    </Section>
  );
}

function TriedRow({
  check,
  excused,
  onChange,
}: {
  check: TriedCheck;
  excused: string | undefined;
  onChange(text: string): void;
}): ReactNode {
  const { name, status, run, reason, meaning, tests, findings, failingTests, output } = check;
  const summary = (
    <RowSummary name={name} detail={tests && formatTests(tests)} outcome={undefined} status={LOOKS[status]} />
  );
  return (
    <Disclosure summary={summary} startsOpen={status !== "passed" && status !== "not_run"}>
      <Command text={run} />
      <Prose text={[reason, meaning].filter(Boolean).join("\n")} className="px-3 py-2 text-sm" />
      <FirstFew items={[...findings, ...failingTests.map((test) => `Fails: ${test}`)]} noun="finding">
        {(line, index) => <Prose key={index} text={line} className="px-3 py-2 text-sm" />}
      </FirstFew>
      {excused !== undefined && (
        <div className="flex flex-wrap items-center justify-between gap-2 px-3 py-2 text-sm text-muted">
          A known failure may still fail after the work.
          <Button onClick={() => onChange(excused)}>List {counted(failingTests.length, "known failure")}</Button>
        </div>
      )}
      {output !== "" && (
        <Disclosure summary={<span className="text-muted">Output</span>} startsOpen={failingTests.length === 0}>
          <Output text={output} />
        </Disclosure>
      )}
    </Disclosure>
  );
}
