import type { ReactNode } from "react";
import { counted } from "@/server/receipt/figures";
import { CANARY_SIDES, countedOn, formatEvidence, ROLLBACK_EVIDENCE } from "@/server/run/canary";
import { formatShare } from "@/server/run/evals";
import type { CanaryView } from "./canary-looks";
import { Meter } from "./meter";

/** Both sides of a canary, and how near it is to each of its ends. */
export function CanarySides({ canary }: { canary: CanaryView }): ReactNode {
  const { tally, runs, evidence, share } = canary;
  const had = Math.min(countedOn(tally.canary), countedOn(tally.current), runs);
  return (
    <div className="panel divide-y">
      <ul aria-label="Sides" className="grid grid-cols-1 max-sm:divide-y sm:grid-cols-2 sm:divide-x">
        {CANARY_SIDES.map((side) => {
          const { passed, failed, rejected, fault, cancelled, open } = tally[side];
          const all = countedOn(tally[side]);
          const left = [
            fault > 0 && counted(fault, "fault"),
            cancelled > 0 && `${cancelled} cancelled`,
            open > 0 && `${open} with no result`,
          ].filter(Boolean);
          return (
            <li key={side} className="px-4 py-3 text-sm">
              <p className="text-muted">
                {side === "canary"
                  ? `Version ${canary.version}, the canary · ${share} % of runs`
                  : `Version ${canary.baseline}, beside it · ${100 - share} % of runs`}
              </p>
              <p className="text-xl font-semibold tabular-nums">
                {all === 0 ? "No run yet" : `${formatShare(passed / all)} passed`}
              </p>
              <p className="text-muted tabular-nums">
                {passed} passed, {failed} failed, {rejected} rejected
                {left.length > 0 && `. Not counted: ${left.join(", ")}`}
              </p>
            </li>
          );
        })}
      </ul>
      <div className="grid grid-cols-1 gap-x-8 gap-y-3 px-4 py-3 sm:grid-cols-2">
        <Meter label="Runs on each side" reading={`${had} of ${runs}`} part={had / runs} />
        <Meter
          label="Evidence that it is worse"
          reading={`${formatEvidence(evidence)}, rolls back at ${ROLLBACK_EVIDENCE}`}
          part={Math.log(Math.max(1, evidence)) / Math.log(ROLLBACK_EVIDENCE)}
          tone="bad"
        />
      </div>
    </div>
  );
}
