import { stringify } from "csv-stringify/sync";
import type { Period } from "./periods";
import type { Figures, MetricsReport, Trend } from "./report";

/** One row for each group and period, after one for the group's whole range. An empty cell is a metric with no value. */
export function csvOf(report: MetricsReport): string {
  const { definitions, split, total, groups, others, bucket } = report;
  const header = definitions.flatMap(({ id, parts = [] }) => [
    id,
    `${id}_sample`,
    ...parts.map((part) => `${id}_${part.id}`),
  ]);
  const cellsOf = ({ from, to }: Period, { runs, metrics }: Figures): unknown[] => [
    from,
    to,
    runs,
    ...definitions.flatMap(({ id, parts = [] }) => {
      const reading = metrics[id];
      return [reading.value, reading.sample, ...parts.map((part) => reading.parts?.[part.id])];
    }),
  ];
  const rowsOf = (scope: string, label: string, trend: Trend): unknown[][] => [
    [scope, label, "range", ...cellsOf(report, trend)],
    ...trend.series.map((point) => [scope, label, bucket, ...cellsOf(point, point)]),
  ];
  return stringify(
    [
      ["split", "group", "period", "from", "to", "runs", ...header],
      ...rowsOf("all", "", total),
      ...groups.flatMap((group) => rowsOf(split ?? "", defused(group.label), group)),
      ...(others ? rowsOf("others", "", others) : []),
    ],
    { escape_formulas: true, record_delimiter: "windows" },
  );
}

/** In many countries a spreadsheet splits lines at semicolons, so what follows one is the start of a cell too. */
function defused(label: string): string {
  return label.replace(/;(?=[\s"]*[=+\-@＝＋－＠])/g, ";'");
}
