import type { ReactNode } from "react";
import { Bar, BarChart, CartesianGrid, Tooltip, XAxis, YAxis } from "recharts";
import type { Outputs } from "@/components/api/outputs";
import { AXIS } from "@/components/metrics/trend-chart";
import { shortDay } from "@/components/metrics/view";
import { FINDINGS, type Cause } from "@/server/run/diagnosis";
import { CauseName, COLOURS } from "./looks";

type Count = Outputs["diagnoses"]["overview"]["counts"][number];

const DAY_MS = 86_400_000;

/** One bar for each day from `since` to today, with a layer for each cause. */
export function CausesChart({
  counts,
  since,
  days,
  height,
  onPick,
}: {
  counts: Count[];
  since: string;
  days: number;
  height: number;
  onPick?(cause: Cause): void;
}): ReactNode {
  const on = (day: unknown): Count[] => counts.filter((count) => count.day === day);
  const data = Array.from({ length: days }, (_, index) => {
    const day = new Date(Date.parse(since) + index * DAY_MS).toISOString().slice(0, 10);
    return { day, ...Object.fromEntries(on(day).map(({ cause, runs }) => [cause, runs])) };
  });
  return (
    <BarChart
      responsive
      width="100%"
      height={height}
      data={data}
      margin={{ top: 8, right: 12, bottom: 0, left: 0 }}
      aria-label="Failed runs by day and cause"
    >
      <CartesianGrid vertical={false} stroke="var(--color-line)" />
      <XAxis {...AXIS} dataKey="day" tickFormatter={shortDay} minTickGap={36} />
      <YAxis {...AXIS} width="auto" tickCount={3} interval={0} allowDecimals={false} />
      <Tooltip
        isAnimationActive={false}
        cursor={{ fill: "var(--color-wash)" }}
        wrapperStyle={{ zIndex: 10 }}
        content={({ label }) => <Readout counts={on(label)} />}
      />
      {FINDINGS.filter((cause) => counts.some((count) => count.cause === cause)).map((cause) => (
        <Bar
          key={cause}
          dataKey={cause}
          stackId="causes"
          fill={COLOURS[cause]}
          stroke="var(--color-panel)"
          maxBarSize={28}
          isAnimationActive={false}
          cursor={onPick && "pointer"}
          onClick={() => onPick?.(cause)}
        />
      ))}
    </BarChart>
  );
}

function Readout({ counts }: { counts: Count[] }): ReactNode {
  if (!counts[0]) return null;
  return (
    <output className="panel grid gap-1 px-3 py-2 text-xs shadow-lg">
      <span className="font-medium">{shortDay(counts[0].day)}</span>
      {counts.map(({ cause, runs }) => (
        <span key={cause} className="flex justify-between gap-4">
          <CauseName cause={cause} />
          <span className="font-medium tabular-nums">{runs}</span>
        </span>
      ))}
    </output>
  );
}
