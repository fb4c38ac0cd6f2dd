"use client";

import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { ArrowLeft, SearchX } from "lucide-react";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { RunRow } from "@/components/runs/run-row";
import { ButtonLink } from "@/components/ui/button";
import { MoreButton } from "@/components/ui/more-button";
import { PageHeader } from "@/components/ui/page";
import { Empty, Loaded } from "@/components/ui/states";
import { formatMetric, formatSample } from "@/server/receipt/metric-figures";
import { SelectionBar } from "./selection-bar";
import { describePeriod, selectionIn, type Definition, type Report, type Selection } from "./view";

const RUNS_PER_PAGE = 30;

export function RunsBehindScreen(): ReactNode {
  const query = useSearchParams();
  const selection = selectionIn(query);
  const report = useQuery(useTRPC().metrics.report.queryOptions(selection));
  const metric = report.data?.definitions.find(({ id }) => id === query.get("metric"));
  return (
    <>
      <PageHeader title={metric?.title ?? "Runs behind a metric"} lead={metric?.definition ?? ""}>
        <ButtonLink href={`/metrics?${new URLSearchParams(selection)}`}>
          <ArrowLeft /> All metrics
        </ButtonLink>
      </PageHeader>
      <SelectionBar selection={selection} />
      <Loaded query={report} what="the metric">
        {(data) =>
          metric ? (
            <Runs report={data} metric={metric} selection={selection} />
          ) : (
            <Empty icon={SearchX} title="There is no such metric">
              Go back to all metrics, and click a sample there.
            </Empty>
          )
        }
      </Loaded>
    </>
  );
}

function Runs({ report, metric, selection }: { report: Report; metric: Definition; selection: Selection }): ReactNode {
  const runs = useInfiniteQuery(
    useTRPC().metrics.runs.infiniteQueryOptions(
      { ...selection, metric: metric.id, limit: RUNS_PER_PAGE },
      { getNextPageParam: ({ nextCursor }) => nextCursor },
    ),
  );
  const { value, sample } = report.total.metrics[metric.id];
  return (
    <>
      <p className="mb-3 text-sm text-muted">
        <span className="font-semibold text-ink">{formatMetric(value, metric.unit)}</span> over{" "}
        {formatSample(sample, metric.sampleOf)}, {describePeriod(report)} (UTC). Beside each name is the metric for that
        run alone.
      </p>
      <Loaded query={runs} what="the runs">
        {({ pages }) =>
          pages[0]?.items.length === 0 ? (
            <Empty icon={SearchX} title="No run is behind it">
              Choose a longer range, or loosen the filters.
            </Empty>
          ) : (
            <ul aria-label="Runs" className="panel divide-y">
              {pages
                .flatMap(({ items }) => items)
                .map((run) => (
                  <RunRow key={run.id} run={run}>
                    <span className="shrink-0 rounded bg-wash px-1.5 text-xs font-medium tabular-nums">
                      {formatMetric(run.reading.value, metric.unit)}
                    </span>
                  </RunRow>
                ))}
            </ul>
          )
        }
      </Loaded>
      <MoreButton query={runs}>Show older runs</MoreButton>
    </>
  );
}
