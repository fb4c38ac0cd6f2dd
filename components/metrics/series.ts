import { oneLine } from "@/server/base/visible";
import type { Definition, Report, Selection, Trend } from "./view";

/** Told apart by their dashes as well as their colours. */
const LOOKS = [
  { colour: "var(--color-accent)", dashes: undefined },
  { colour: "light-dark(#0b7f8c, #56cfdc)", dashes: "6 3" },
  { colour: "light-dark(#a8571a, #f0a868)", dashes: "2 3" },
  { colour: "light-dark(#a3328f, #f093df)", dashes: "9 3 2 3" },
  { colour: "light-dark(#5f7413, #b9d35c)", dashes: "12 4" },
];
const REST = { colour: "var(--color-muted)", dashes: "1 4" };

export const MAX_GROUPS: number = LOOKS.length;

/** One line, or one layer of the bars, of a metric's chart. */
export interface Series {
  label: string;
  colour: string;
  dashes: string | undefined;
  /** What narrows the page's selection to its runs. Absent for a component, and for the runs of all other groups. */
  narrowing?: Selection;
  read(figures: Pick<Trend, "metrics"> | undefined): { value: number | null; sample: number };
  trend: Trend;
}

export function isStacked({ split }: Report, { parts }: Definition): boolean {
  return split === null && parts !== undefined;
}

export function seriesOf(report: Report, { id, title, parts }: Definition): Series[] {
  const { split, groups, others, total } = report;
  const read: Series["read"] = (figures) => figures?.metrics[id] ?? { value: null, sample: 0 };
  const lookOf = (index: number): Pick<Series, "colour" | "dashes"> => LOOKS[index] ?? REST;
  if (split) {
    return [
      ...groups.map((trend, index) => ({
        ...lookOf(index),
        label: oneLine(trend.label),
        narrowing: { [split]: trend.key },
        read,
        trend,
      })),
      ...(others ? [{ ...REST, label: "All others", read, trend: others }] : []),
    ];
  }
  if (!parts) return [{ ...lookOf(0), label: title, read, trend: total }];
  return parts.map((part, index) => ({
    ...lookOf(index),
    dashes: undefined,
    label: part.title,
    read: (figures) => ({ ...read(figures), value: figures?.metrics[id].parts?.[part.id] ?? null }),
    trend: total,
  }));
}
