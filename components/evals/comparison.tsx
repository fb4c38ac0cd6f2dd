import type { ReactNode } from "react";
import { StatusText } from "@/components/ui/badge";
import { Notice } from "@/components/ui/notice";
import { counted } from "@/server/receipt/figures";
import { formatGain, formatP, formatPoints, groupsIn } from "@/server/run/evals";
import { IntervalChart, type IntervalRow } from "./interval-chart";
import { FINDING, type Comparisons } from "./looks";

const TICKS = [-1, -0.5, 0, 0.5, 1];

/** Until `isFinal`, it draws no conclusion: one that is looked for again and again is found by chance. */
export function Comparison({ comparisons, isFinal }: { comparisons: Comparisons; isFinal: boolean }): ReactNode {
  const rows = groupsIn(comparisons).map(([group, { cases, gain, p, finding }]): IntervalRow => ({
    key: group,
    estimate: gain,
    tone: isFinal && finding !== "too_small" ? FINDING[finding].tone : "neutral",
    label: (
      <p className="font-medium first-letter:uppercase">
        {group} <span className="font-normal text-muted">· {counted(cases, "case")}</span>
      </p>
    ),
    reading: (
      <>
        <p className="font-medium">{gain ? formatGain(gain) : "no result"}</p>
        {isFinal && (
          <p className="flex items-center gap-2 text-xs text-muted">
            <StatusText {...FINDING[finding]} /> {p !== null && finding !== "too_small" && formatP(p)}
          </p>
        )}
      </>
    ),
  }));
  const { finding, sentence } = comparisons.all;
  return (
    <div className="grid grid-cols-1 gap-3">
      <Notice tone={isFinal ? FINDING[finding].tone : "neutral"}>
        {isFinal ? sentence : "The finding comes once every trial has ended."}
      </Notice>
      <IntervalChart name="Gain in pass rate, in points" rows={rows} ticks={TICKS} format={formatPoints} />
    </div>
  );
}
