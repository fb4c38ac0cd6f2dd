import type { ReactNode } from "react";
import type { RunState } from "@/server/run/state";
import { BudgetGauges } from "./budget-gauges";
import { RunAside } from "./run-aside";

/** On a narrow screen the budget goes above the trace, since the end of a long one is far away. */
export function TraceLayout({ run, children }: { run: RunState; children: ReactNode }): ReactNode {
  return (
    <div className="grid grid-cols-1 items-start gap-x-8 gap-y-6 [overflow-anchor:none] xl:grid-cols-[minmax(0,1fr)_15.5rem]">
      <div className="grid grid-cols-1 gap-6">{children}</div>
      <aside className="grid grid-cols-1 gap-6 text-sm max-xl:contents xl:sticky xl:top-6">
        <div className="max-xl:order-first">
          <BudgetGauges run={run} />
        </div>
        <div className="grid grid-cols-1 gap-6 max-xl:border-t max-xl:pt-6 sm:max-xl:grid-cols-2">
          <RunAside run={run} />
        </div>
      </aside>
    </div>
  );
}
