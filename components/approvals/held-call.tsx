import type { ReactNode } from "react";
import { PatchView } from "@/components/diff/patch-view";
import { PlanSteps } from "@/components/plan/plan-steps";
import { Disclosure } from "@/components/ui/disclosure";
import { Code, Command, Json, Output, Prose } from "@/components/ui/text";
import { AtGate } from "@/components/workflow/gate";
import { visible } from "@/server/base/visible";
import type { Args } from "@/server/contract/tools";
import { questionIn } from "@/server/run/approvals";
import { stepsIn } from "@/server/run/plan-approval";
import type { ApprovalRequest } from "@/server/run/records";
import { shownValue } from "./argument-text";

/** Exactly what an approval would let through. */
export function HeldCall({ kind, tool, args, preview, dryRun }: ApprovalRequest): ReactNode {
  if (kind === "question") return <Prose text={questionIn(args)} className="panel bg-sunken px-3 py-2" />;
  if (kind === "gate") return <AtGate args={args} preview={preview} />;
  if (kind === "plan") {
    return (
      <div className="grid grid-cols-1 gap-2">
        {typeof args.reason === "string" && <Prose text={args.reason} />}
        <PlanSteps steps={stepsIn(args)} />
      </div>
    );
  }
  const { command, ...others } = args;
  const isCommand = tool === "run_command" && typeof command === "string";
  return (
    <div className="grid grid-cols-1 gap-2">
      {preview ? (
        <PatchView patch={preview} allOpen />
      ) : (
        <div className="panel divide-y">
          {isCommand && <Command text={command} />}
          <ArgumentTable args={isCommand ? others : args} />
          {Object.keys(args).length === 0 && <p className="px-3 py-2 text-sm text-muted">No arguments.</p>}
        </div>
      )}
      {dryRun && (
        <section aria-label="Dry run" className="panel">
          <p className={`px-3 pt-2 text-xs font-medium ${dryRun.ok ? "" : "text-warn"}`}>
            {dryRun.ok ? "In a dry run, the tool said" : "The dry run failed"}
          </p>
          <Output text={dryRun.output} />
        </section>
      )}
    </div>
  );
}

export function ArgumentTable({ args }: { args: Args }): ReactNode {
  const rows = Object.entries(args);
  if (rows.length === 0) return null;
  return (
    <dl className="grid grid-cols-[fit-content(35%)_minmax(0,1fr)] gap-x-4 gap-y-1 bg-sunken px-3 py-2 leading-5">
      {rows.map(([name, value]) => (
        <div key={name} className="contents">
          <dt className="text-muted">
            <Code text={name} className="block leading-5" />
          </dt>
          <dd className="overflow-clip font-mono text-xs leading-5 whitespace-pre-wrap">
            {visible(shownValue(value))}
          </dd>
        </div>
      ))}
    </dl>
  );
}

export function RawCall({ tool, args, digest }: ApprovalRequest): ReactNode {
  return (
    <Disclosure summary={<span className="text-muted">Raw JSON</span>}>
      <Json value={{ tool, args, digest }} />
    </Disclosure>
  );
}
