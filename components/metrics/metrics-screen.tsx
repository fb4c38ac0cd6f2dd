"use client";

import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { ChartLine, Download } from "lucide-react";
import Link from "next/link";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { useTRPC, useTRPCClient } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import { Button } from "@/components/ui/button";
import { Choice } from "@/components/ui/choice";
import { Notice } from "@/components/ui/notice";
import { PageHeader } from "@/components/ui/page";
import { setQuery } from "@/components/ui/query";
import { saveFile } from "@/components/ui/save-file";
import { Empty, Loaded } from "@/components/ui/states";
import { formatSample } from "@/server/receipt/metric-figures";
import { BacklogNotice, whileCounting } from "./backlog";
import { MetricCard } from "./metric-card";
import { PriceDialog } from "./price-dialog";
import { SelectionBar } from "./selection-bar";
import { MAX_GROUPS } from "./series";
import { describePeriod, DIMENSIONS, selectionIn, splitIn, type Report, type Selection } from "./view";

const SPLITS = Object.fromEntries(
  Object.entries(DIMENSIONS).map(([name, { label }]) => [name, { label: `By ${label.toLowerCase()}` }]),
);

export function MetricsScreen(): ReactNode {
  const query = useSearchParams();
  const [selection, split] = [selectionIn(query), splitIn(query)];
  const api = useTRPCClient();
  const report = useQuery(
    useTRPC().metrics.report.queryOptions(
      { ...selection, split, groups: MAX_GROUPS },
      { placeholderData: keepPreviousData, refetchInterval: whileCounting },
    ),
  );
  const exporting = useMutation({
    mutationFn: () => api.metrics.csv.query({ ...selection, split }),
    onSuccess: ({ name, csv }) => saveFile(name, csv),
  });
  return (
    <>
      <PageHeader title="Metrics" lead="Are the agents paying off?">
        <div className="flex flex-wrap items-center gap-2">
          {report.data && <PriceDialog usd={report.data.reviewMinuteUsd} />}
          <Button icon={<Download />} busy={exporting.isPending} onClick={() => exporting.mutate()}>
            Export CSV
          </Button>
        </div>
      </PageHeader>
      <SelectionBar selection={selection}>
        <Choice
          label="Split"
          any="No split"
          value={split}
          options={SPLITS}
          onChange={(by) => setQuery({ split: by })}
        />
      </SelectionBar>
      <div className="grid grid-cols-1 gap-4" aria-busy={report.isPlaceholderData}>
        {exporting.error && <Notice tone="bad">{explain(exporting.error)}</Notice>}
        <Loaded query={report} what="the metrics">
          {(data) => <Cards report={data} selection={selection} />}
        </Loaded>
      </div>
    </>
  );
}

function Cards({ report, selection }: { report: Report; selection: Selection }): ReactNode {
  const { from, to, total, bucket, definitions } = report;
  const { project, contract } = selection;
  return (
    <>
      <BacklogNotice backlog={report.backlog} />
      {total.runs === 0 ? (
        <Empty icon={ChartLine} title="No finished runs here">
          Metrics count the runs that finished in the chosen days. Finish a run, choose a longer range, or loosen the
          filters.
        </Empty>
      ) : (
        <>
          <p className="text-sm text-muted">
            {formatSample(total.runs, "run")} finished, {describePeriod(report)} (UTC). Click a {bucket} or a sample for
            its runs.{" "}
            {project && (
              <Link
                href={`/harness?${new URLSearchParams({ project, ...(contract && { contract }) })}`}
                className="link"
              >
                Harness sheet
              </Link>
            )}
          </p>
          <div className="grid grid-cols-1 gap-4 md:grid-cols-2">
            {definitions.map((metric, index) => (
              <MetricCard
                key={metric.id}
                report={report}
                metric={metric}
                selection={{ ...selection, from, to }}
                isHeadline={index === 0}
              />
            ))}
          </div>
        </>
      )}
    </>
  );
}
