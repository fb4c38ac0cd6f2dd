import type { ReactNode } from "react";
import { Bar, CartesianGrid, ComposedChart, Line, Tooltip, XAxis, YAxis } from "recharts";
import { formatMetric, formatSample } from "@/server/receipt/metric-figures";
import { isStacked, type Series } from "./series";
import { Swatch } from "./swatch";
import { describePeriod, shortDay, type Definition, type Report } from "./view";

type Period = Report["periods"][number];

const FEW_POINTS = 7;
export const AXIS = { axisLine: false, tickLine: false, tick: { fill: "var(--color-muted)", fontSize: 11 } };

const readAt = ({ read, trend }: Series, { from }: Period): ReturnType<Series["read"]> =>
  read(trend.series.find((point) => point.from === from));

/** A period with no value has no point, so it is never drawn as zero. */
export function TrendChart({
  report,
  metric,
  series,
  height,
  onPick,
}: {
  report: Report;
  metric: Definition;
  series: Series[];
  height: number;
  onPick(period: Period): void;
}): ReactNode {
  const { periods } = report;
  const data = periods.map((period) => ({ ...period, values: series.map((each) => readAt(each, period).value) }));
  const periodAt = (day: unknown): Period | undefined => periods.find(({ from }) => from === day);
  return (
    <ComposedChart
      responsive
      width="100%"
      height={height}
      data={data}
      margin={{ top: 8, right: 12, bottom: 0, left: 0 }}
      aria-label={`${metric.title}, by ${report.bucket}`}
      style={{ cursor: "pointer" }}
      onClick={({ activeLabel }) => {
        const period = periodAt(activeLabel);
        if (period) onPick(period);
      }}
    >
      <CartesianGrid vertical={false} stroke="var(--color-line)" />
      <XAxis {...AXIS} dataKey="from" tickFormatter={shortDay} minTickGap={36} />
      <YAxis
        {...AXIS}
        width="auto"
        tickCount={metric.unit === "share" ? 3 : 4}
        domain={[0, metric.unit === "share" ? 1 : "auto"]}
        tickFormatter={(value: number) =>
          value === 0 ? "0" : formatMetric(value, metric.unit).replaceAll(" ", "\u00a0")
        }
      />
      <Tooltip
        filterNull={false}
        isAnimationActive={false}
        cursor={{ stroke: "var(--color-line-strong)" }}
        wrapperStyle={{ zIndex: 10 }}
        content={({ label }) => <Readout period={periodAt(label)} metric={metric} series={series} />}
      />
      {series.map(({ colour, dashes }, index) => {
        const shared = { dataKey: `values.${index}`, isAnimationActive: false };
        // A few points must be seen without a line to lead the eye.
        const radius = data.filter(({ values }) => values[index] !== null).length > FEW_POINTS ? 2 : 4;
        return isStacked(report, metric) ? (
          <Bar key={index} {...shared} stackId="parts" fill={colour} maxBarSize={28} />
        ) : (
          <Line
            key={index}
            {...shared}
            connectNulls
            stroke={colour}
            strokeWidth={1.5}
            strokeDasharray={dashes}
            dot={{ r: radius, fill: colour, strokeWidth: 0 }}
          />
        );
      })}
    </ComposedChart>
  );
}

function Readout({
  period,
  metric,
  series,
}: {
  period: Period | undefined;
  metric: Definition;
  series: Series[];
}): ReactNode {
  if (!period) return null;
  return (
    <output className="panel grid max-w-64 gap-1 px-3 py-2 text-xs shadow-lg">
      <span className="font-medium">{describePeriod(period)}</span>
      {series.map((each, index) => {
        const { value, sample } = readAt(each, period);
        return (
          <span key={index} className="flex items-center gap-2 whitespace-nowrap">
            <Swatch series={each} />
            {series.length > 1 && <span className="grow truncate">{each.label}</span>}
            <span className="font-medium tabular-nums">{formatMetric(value, metric.unit)}</span>
            <span className="text-muted">{formatSample(sample, metric.sampleOf)}</span>
          </span>
        );
      })}
    </output>
  );
}
