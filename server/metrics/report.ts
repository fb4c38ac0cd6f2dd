import type { Database } from "@/server/database/connect";
import type { Journal } from "@/server/journal/journal";
import { DEFINITIONS, notesOn, readingsOf, type MetricDefinition, type MetricId, type Reading } from "./definitions";
import { catchUp, type Backlog } from "./intake";
import { sumOf, type Dimension, type Measures } from "./measures";
import { bucketFor, periodsOf, type Bucket, type Period } from "./periods";
import { reviewMinuteUsd } from "./price";
import type { Selection } from "./selection";
import { readSums, without, type Sums } from "./sums";

export interface Figures {
  runs: number;
  metrics: Record<MetricId, Reading>;
}

export interface Trend extends Figures {
  /** Only the periods in which a run finished, oldest first. */
  series: (Period & Figures)[];
}

export interface Group extends Trend {
  /** What to filter by for these runs. */
  key: string;
  label: string;
}

export interface MetricsReport extends Period {
  bucket: Bucket;
  periods: Period[];
  split: Dimension | null;
  reviewMinuteUsd: number;
  definitions: MetricDefinition[];
  total: Trend;
  /** What the whole range's sample of a metric leaves out, or lacks. */
  notes: Partial<Record<MetricId, string>>;
  /** Those with the most runs first. */
  groups: Group[];
  /** The runs of every group beyond those. */
  others: Trend | null;
  backlog: Backlog;
}

export interface Cut {
  bucket?: Bucket | undefined;
  split?: Dimension | undefined;
  groups: number;
}

export async function reportMetrics(journal: Journal, selection: Selection, cut: Cut): Promise<MetricsReport> {
  const { database } = journal;
  const { organisationId, from, to } = selection;
  const { bucket = bucketFor(selection), split } = cut;
  const periods = periodsOf(selection, bucket);
  const backlog = await catchUp(journal, organisationId);
  const [sums, minuteUsd, labels] = await Promise.all([
    readSums(database, selection, periods, split && { by: split, most: cut.groups }),
    reviewMinuteUsd(database, organisationId),
    split === "project" ? projectNames(database, organisationId) : undefined,
  ]);

  const figuresOf = (measures: Measures): Figures => ({
    runs: measures.runs,
    metrics: readingsOf(measures, minuteUsd),
  });
  const trendOf = (rows: Sums[]): Trend => ({
    ...figuresOf(wholeOf(rows)),
    series: rows
      .filter(({ measures }) => measures.runs > 0)
      .toSorted((a, b) => a.period - b.period)
      .map(({ period, measures }) => ({ ...periods[period]!, ...figuresOf(measures) })),
  });
  const [all, grouped] = [sums.filter(({ key }) => key === null), sums.filter(({ key }) => key !== null)];
  const groups = [...new Set(grouped.flatMap(({ key }) => key ?? []))]
    .map((key) => ({ key, label: labels?.get(key) ?? key, ...trendOf(grouped.filter((row) => row.key === key)) }))
    .toSorted((a, b) => b.runs - a.runs || (a.label < b.label ? -1 : 1));
  const others = split && trendOf(all.map((row) => restOf(row, grouped)));
  return {
    from,
    to,
    bucket,
    periods,
    split: split ?? null,
    reviewMinuteUsd: minuteUsd,
    definitions: DEFINITIONS,
    total: trendOf(all),
    notes: notesOn(wholeOf(all)),
    groups,
    others: others && others.runs > 0 ? others : null,
    backlog,
  };
}

function wholeOf(rows: Sums[]): Measures {
  return sumOf(rows.map(({ measures }) => measures));
}

function restOf(all: Sums, grouped: Sums[]): Sums {
  return { ...all, measures: without(all.measures, wholeOf(grouped.filter(({ period }) => period === all.period))) };
}

async function projectNames({ prisma }: Database, organisationId: string): Promise<Map<string, string>> {
  const projects = await prisma.project.findMany({ where: { organisationId }, select: { id: true, name: true } });
  return new Map(projects.map(({ id, name }) => [id, name]));
}
