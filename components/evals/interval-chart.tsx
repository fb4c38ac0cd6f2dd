import type { ReactNode } from "react";
import { TONE_TEXT, type Tone } from "@/components/ui/tone";
import type { Estimate } from "@/server/run/evals";

export interface IntervalRow {
  key: string;
  label: ReactNode;
  estimate: Estimate | null;
  tone: Tone;
  /** The figure in words, which is all that a screen reader gets. */
  reading: ReactNode;
}

const ROW = "grid grid-cols-1 items-center gap-x-6 gap-y-1 px-4 md:grid-cols-[11rem_minmax(0,1fr)_17rem]";

/** A dot for each figure, on a line that spans its 95 % interval. `ticks` run from the axis's one end to the other. */
export function IntervalChart({
  name,
  rows,
  ticks,
  format,
}: {
  name: string;
  rows: IntervalRow[];
  ticks: number[];
  format(tick: number): string;
}): ReactNode {
  const [first, last] = [ticks[0]!, ticks.at(-1)!];
  const at = (value: number): string => `${(100 * (value - first)) / (last - first)}%`;
  return (
    <figure aria-label={name} className="panel text-sm">
      <ul className="divide-y">
        {rows.map(({ key, label, estimate, tone, reading }) => (
          <li key={key} className={`${ROW} py-2`}>
            <div className="min-w-0">{label}</div>
            <svg aria-hidden className={`h-7 w-full overflow-visible ${TONE_TEXT[tone]}`}>
              {ticks.map((tick) => (
                <line
                  key={tick}
                  x1={at(tick)}
                  x2={at(tick)}
                  y2="100%"
                  className={tick === 0 && first < 0 ? "stroke-muted" : "stroke-line"}
                />
              ))}
              {estimate && (
                <g className="fill-current stroke-current" strokeWidth={2} strokeLinecap="round">
                  <line x1={at(estimate.low)} x2={at(estimate.high)} y1="50%" y2="50%" />
                  <circle cx={at(estimate.value)} cy="50%" r={4} />
                </g>
              )}
            </svg>
            <div className="tabular-nums">{reading}</div>
          </li>
        ))}
      </ul>
      <div aria-hidden className={`${ROW} border-t bg-sunken py-1`}>
        <svg className="h-5 w-full overflow-visible fill-muted text-xs md:col-start-2">
          {ticks.map((tick) => (
            <text
              key={tick}
              x={at(tick)}
              y="14"
              textAnchor={tick === first ? "start" : tick === last ? "end" : "middle"}
            >
              {format(tick)}
            </text>
          ))}
        </svg>
      </div>
    </figure>
  );
}
