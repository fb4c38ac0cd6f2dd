import { clsx } from "clsx";
import Link from "next/link";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { setQuery } from "@/components/ui/query";
import { formatUsd } from "@/server/receipt/figures";
import { formatMetric, formatSample } from "@/server/receipt/metric-figures";
import { seriesOf, type Series } from "./series";
import { Swatch } from "./swatch";
import { TrendChart } from "./trend-chart";
import { runsHref, type Definition, type Report, type Selection } from "./view";

/** Below this, one run more or less moves the figure by a tenth. */
const SMALL_SAMPLE = 10;

interface About {
  metric: Definition;
  selection: Selection;
}

export function MetricCard({
  report,
  metric,
  selection,
  isHeadline,
}: About & { report: Report; isHeadline: boolean }): ReactNode {
  const router = useRouter();
  const { value, sample } = report.total.metrics[metric.id];
  const series = seriesOf(report, metric);
  const hasChart = report.total.series.some(({ metrics }) => metrics[metric.id].value !== null);
  return (
    <section aria-label={metric.title} className={clsx("panel flex flex-col p-4", isHeadline && "md:col-span-2")}>
      <h2 className="text-sm font-medium">{metric.title}</h2>
      <p className="mt-1 flex flex-wrap items-baseline gap-x-3">
        <span
          className={clsx(
            "font-semibold tracking-tight tabular-nums",
            isHeadline ? "text-4xl" : "text-2xl",
            value === null && "text-muted",
          )}
        >
          {formatMetric(value, metric.unit)}
        </span>
        {isHeadline && value ? <span className="text-sm">{formatUsd(1 / value)} for each accepted output</span> : null}
        <span className="text-xs text-muted">
          <Sample sample={sample} metric={metric} selection={selection} />
          {sample > 0 && sample < SMALL_SAMPLE && ", a small sample"} · {metric.better} is better
        </span>
      </p>
      <div className="mt-3">
        {hasChart ? (
          <TrendChart
            report={report}
            metric={metric}
            series={series}
            height={isHeadline ? 200 : 140}
            onPick={(period) => router.push(runsHref(metric.id, { ...selection, ...period }))}
          />
        ) : (
          <p className="grid h-35 place-items-center rounded-md bg-sunken text-sm text-muted">Nothing to chart</p>
        )}
      </div>
      {hasChart && (report.split || metric.parts) && (
        <ul className="mt-2 grid grid-cols-1 text-xs">
          {series.map((each, index) => (
            <LegendRow
              key={index}
              series={each}
              metric={metric}
              selection={selection}
              isGroup={report.split !== null}
            />
          ))}
        </ul>
      )}
      <p className="mt-auto pt-3 text-xs text-muted">
        {metric.definition} <span className="text-ink">{report.notes[metric.id]}</span>
      </p>
    </section>
  );
}

function LegendRow({ series, metric, selection, isGroup }: About & { series: Series; isGroup: boolean }): ReactNode {
  const { label, narrowing } = series;
  const { value, sample } = series.read(series.trend);
  return (
    <li className="flex h-6 items-center gap-2 whitespace-nowrap">
      <Swatch series={series} />
      {narrowing ? (
        <button
          type="button"
          title={`Show only ${label}`}
          onClick={() => setQuery({ ...narrowing, split: undefined })}
          className="h-6 min-w-0 truncate hover:underline"
        >
          {label}
        </button>
      ) : (
        <span className="truncate">{label}</span>
      )}
      <span className="ml-auto font-medium tabular-nums">{formatMetric(value, metric.unit)}</span>
      {isGroup && (
        <span className="min-w-20 shrink-0 text-right text-muted tabular-nums">
          <Sample sample={sample} metric={metric} selection={narrowing && { ...selection, ...narrowing }} />
        </span>
      )}
    </li>
  );
}

function Sample({
  sample,
  metric,
  selection,
}: {
  sample: number;
  metric: Definition;
  selection: Selection | undefined;
}): ReactNode {
  const text = formatSample(sample, metric.sampleOf);
  if (sample === 0 || !selection) return text;
  return (
    <Link href={runsHref(metric.id, selection)} prefetch={false} className="link">
      {text}
    </Link>
  );
}
