import type { ReactNode } from "react";
import { counted, formatDuration, formatUsd } from "@/server/receipt/figures";
import { formatRate, formatShare, groupsIn } from "@/server/run/evals";
import { IntervalChart, type IntervalRow } from "./interval-chart";
import type { EvalView } from "./looks";

const TICKS = [0, 0.25, 0.5, 0.75, 1];

/** The variants of one group stand together. */
export function PassRates({ variants }: Pick<EvalView, "variants">): ReactNode {
  const sides = variants.map(({ label, figures }) => ({ label, groups: new Map(groupsIn(figures)) }));
  const rows = [...(sides[0]?.groups.keys() ?? [])].flatMap((group) =>
    sides.map(({ label, groups }, place): IntervalRow => {
      const { cases, passRate, passHatK, usd, activeMs } = groups.get(group)!;
      const k = passHatK.length;
      const more = [
        k > 1 && `pass^${k}: ${formatShare(passHatK[k - 1]!)}`,
        activeMs !== null && `${formatUsd(usd)} and ${formatDuration(activeMs)} a trial`,
      ];
      return {
        key: `${group} ${place}`,
        estimate: passRate,
        tone: place === 0 && sides.length > 1 ? "neutral" : "accent",
        label: (
          <>
            <p className="font-medium first-letter:uppercase">
              {group} <span className="font-normal text-muted">· {counted(cases, "case")}</span>
            </p>
            {sides.length > 1 && <p className="text-xs text-muted">{label}</p>}
          </>
        ),
        reading: (
          <>
            <p className="font-medium">{formatRate(passRate)}</p>
            <p className="text-xs text-muted">{more.filter(Boolean).join(" · ")}</p>
          </>
        ),
      };
    }),
  );
  return <IntervalChart name="Pass rates" rows={rows} ticks={TICKS} format={formatShare} />;
}
