import { HOUR_MS } from "@/server/base/durations";
import { formatDuration, formatUsd } from "./figures";

export type MetricUnit = "share" | "count" | "per_usd" | "per_minute" | "ms" | "usd";

const threeDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

/** A metric with nothing to divide by has no value, which is never shown as zero. */
export function formatMetric(value: number | null, unit: MetricUnit): string {
  if (value === null) return "no data";
  switch (unit) {
    case "share":
      return `${threeDigits.format(value * 100)}%`;
    case "usd":
      return formatUsd(value);
    case "ms":
      return value < HOUR_MS ? formatDuration(value) : `${threeDigits.format(value / HOUR_MS)} h`;
    case "count":
    case "per_usd":
    case "per_minute":
      return threeDigits.format(value);
  }
}

export function formatSample(sample: number, noun: string): string {
  return `${sample.toLocaleString("en")} ${noun}${sample === 1 ? "" : "s"}`;
}

/** Empty when every finished run is counted. */
export function describeBacklog({ waiting, unreadable }: { waiting: number; unreadable: number }): string {
  return [
    waiting > 0 && `Not counted yet: ${formatSample(waiting, "finished run")}.`,
    unreadable > 0 &&
      `Left out, as the journal cannot be read: ${formatSample(unreadable, "run")}. The log names each.`,
  ]
    .filter(Boolean)
    .join(" ");
}
