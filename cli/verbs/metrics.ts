import type { MetricsInput } from "@/server/api/routers/metrics";
import { oneLine } from "@/server/base/visible";
import type { MetricDefinition, MetricId } from "@/server/metrics/definitions";
import type { Figures, MetricsReport } from "@/server/metrics/report";
import { formatUsd } from "@/server/receipt/figures";
import { formatMetric, formatSample } from "@/server/receipt/metric-figures";
import { whenCounted } from "../backlog";
import { withConnection } from "../connect";
import { typedDollars } from "../dollars-option";
import { EXIT } from "../exit";
import { print, printJson, table, tell, type JsonOption } from "../output";
import { collect, show as showList } from "./lists";

type Options = NonNullable<MetricsInput> & JsonOption;

export async function show({ json, csv, ...input }: Options & { csv?: boolean }): Promise<number> {
  if (csv) {
    process.stdout.write((await withConnection(({ api }) => whenCounted(() => api.metrics.csv.query(input)))).csv);
    return EXIT.ok;
  }
  const report = await withConnection(({ api }) => whenCounted(() => api.metrics.report.query(input)));
  if (json) printJson(report);
  else if (report.total.runs === 0) tell(`No such run finished from ${report.from} to ${report.to}. Try --from.`);
  else print(textOf(report));
  return EXIT.ok;
}

export async function runs(name: string, { json, ...input }: Options): Promise<number> {
  const metric = name as MetricId;
  const { items, unit } = await withConnection(async ({ api }) => {
    const { definitions } = await whenCounted(() => api.metrics.report.query());
    return {
      items: await collect((page) => api.metrics.runs.query({ ...input, ...page, metric }), Infinity),
      unit: definitions.find(({ id }) => id === metric)?.unit ?? "count",
    };
  });
  return showList(
    items,
    json,
    "No run is behind this metric in that range.",
    ["RUN", "VERDICT", "REVIEW", "VALUE", "NAME"],
    (run) => [run.id, run.verdict ?? run.status, run.review ?? "", formatMetric(run.reading.value, unit), run.name],
  );
}

export async function price(usd: string | undefined, { json }: JsonOption): Promise<number> {
  const { reviewMinuteUsd } = await withConnection<{ reviewMinuteUsd: number }>(({ api }) =>
    usd === undefined ? api.metrics.report.query() : api.metrics.setReviewPrice.mutate({ usd: typedDollars(usd) }),
  );
  if (json) printJson({ reviewMinuteUsd });
  else print(`A minute of review counts as ${formatUsd(reviewMinuteUsd)}.`);
  return EXIT.ok;
}

function textOf(report: MetricsReport): string {
  const { from, to, total, groups, others, notes, definitions } = report;
  const heading = `${formatSample(total.runs, "run")} finished from ${from} to ${to} (UTC). A review minute counts as ${formatUsd(report.reviewMinuteUsd)}.`;
  const named: [string, Figures][] = groups.map((group) => [oneLine(group.label, 60), group]);
  if (others) named.push(["(others)", others]);
  const rows = definitions.flatMap((metric) => [
    [...cellsOf(metric.title, metric, total), metric.id, notes[metric.id] ?? ""],
    ...named.map(([label, figures]) => cellsOf(`  ${label}`, metric, figures)),
    ...(metric.parts ?? []).flatMap(({ id, title }) => {
      const part = total.metrics[metric.id].parts?.[id];
      return part ? [[`  of which ${title.toLowerCase()}`, formatMetric(part, metric.unit)]] : [];
    }),
  ]);
  return `${heading}\n\n${table([["METRIC", "VALUE", "SAMPLE", "ID", "NOTE"], ...rows])}`;
}

function cellsOf(label: string, { id, unit, sampleOf }: MetricDefinition, { metrics }: Figures): string[] {
  return [label, formatMetric(metrics[id].value, unit), formatSample(metrics[id].sample, sampleOf)];
}
