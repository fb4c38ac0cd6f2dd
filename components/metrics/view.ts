import type { Outputs } from "@/components/api/outputs";

export type Report = Outputs["metrics"]["report"];
export type Definition = Report["definitions"][number];
export type Trend = Report["total"];
export type Dimension = NonNullable<Report["split"]>;

export const DIMENSIONS: Record<Dimension, { label: string }> = {
  project: { label: "Project" },
  contract: { label: "Contract" },
  agent: { label: "Agent" },
  model: { label: "Model" },
  harness: { label: "Harness version" },
};

/** Which runs a page is about. It lives in the address, under these names. */
export type Selection = { [Name in Dimension | "from" | "to"]?: string };

export function selectionIn(query: Pick<URLSearchParams, "get">): Selection {
  const names = [...Object.keys(DIMENSIONS), "from", "to"];
  return Object.fromEntries(names.flatMap((name) => (query.get(name) ? [[name, query.get(name)]] : [])));
}

export function splitIn(query: Pick<URLSearchParams, "get">): Dimension | undefined {
  const split = query.get("split") ?? "";
  return Object.hasOwn(DIMENSIONS, split) ? (split as Dimension) : undefined;
}

export function runsHref(metric: Definition["id"], selection: Selection): string {
  return `/metrics/runs?${new URLSearchParams({ metric, ...selection })}`;
}

const dayFormat = new Intl.DateTimeFormat("en", { month: "short", day: "numeric", timeZone: "UTC" });
const fullFormat = new Intl.DateTimeFormat("en", { dateStyle: "medium", timeZone: "UTC" });

export function shortDay(day: string): string {
  return dayFormat.format(new Date(day));
}

export function describePeriod({ from, to }: { from: string; to: string }): string {
  return fullFormat.formatRange(new Date(from), new Date(to));
}
