import { CircleCheck, CircleDashed, CircleX } from "lucide-react";
import type { ReactNode } from "react";
import { explain } from "@/components/api/failure";
import { StatusText, type Status } from "@/components/ui/badge";
import { Notice } from "@/components/ui/notice";
import { visible } from "@/server/base/visible";
import { counted } from "@/server/receipt/figures";
import type { Checked } from "./use-checked";
import type { Remarks } from "./yaml-editor";

interface Props {
  checked: Checked<Remarks>;
  actions: ReactNode;
  /** Why the last action was refused. */
  error: unknown;
  children: ReactNode;
}

/** The frame of an editor: how its text stands, and what can be done with it. */
export function EditorPanel({ checked, actions, error, children }: Props): ReactNode {
  const firstProblem = checked.report?.problems[0];
  const failure = error ?? checked.error;
  return (
    <div className="panel [--editor-height:18rem] has-[.cm-focused]:border-accent">
      <div className="sticky top-13 z-10 grid gap-2 border-b bg-panel p-2 lg:top-0">
        <div className="flex flex-wrap items-center justify-end gap-1.5 sm:gap-2">
          <output className="flex grow pl-1">
            <StatusText {...statusOf(checked)} />
          </output>
          {actions}
        </div>
        {failure ? <Notice tone="bad">{explain(failure)}</Notice> : null}
      </div>
      {children}
      {/* On a phone the list of problems is far below the text. */}
      {firstProblem && (
        <p aria-hidden className="sticky bottom-0 border-t bg-bad-soft px-3 py-2 text-sm md:hidden">
          Line {firstProblem.line}: {visible(firstProblem.message)}
        </p>
      )}
    </div>
  );
}

function statusOf({ report, isCurrent, error }: Checked<Remarks>): Status {
  if (!report || !isCurrent) return { label: error ? "Not checked" : "Checking", tone: "neutral", icon: CircleDashed };
  if (report.problems.length === 0) return { label: "Valid", tone: "good", icon: CircleCheck };
  return { label: counted(report.problems.length, "problem"), tone: "bad", icon: CircleX };
}
