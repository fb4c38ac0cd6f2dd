import { DAY_MS } from "@/server/base/durations";
import { BelayError } from "@/server/base/errors";

export const BUCKETS = ["day", "week", "month"] as const;
export type Bucket = (typeof BUCKETS)[number];

const DEFAULT_DAYS = 30;
const MAX_PERIODS = 120;

/** Days of UTC, as YYYY-MM-DD. Both are included. */
export interface Period {
  from: string;
  to: string;
}

export const dayOf = (ms: number): string => new Date(ms).toISOString().slice(0, 10);

export function rangeOf(asked: { from?: string | undefined; to?: string | undefined }): Period {
  const to = asked.to ?? dayOf(Date.now());
  const from = asked.from ?? dayOf(Date.parse(to) - (DEFAULT_DAYS - 1) * DAY_MS);
  if (from > to) throw new BelayError("bad_input", `from (${from}) is after to (${to}). Give the earlier day first.`);
  return { from, to };
}

/** The finest that leaves a chart readable. */
export function bucketFor({ from, to }: Period): Bucket {
  const days = (Date.parse(to) - Date.parse(from)) / DAY_MS + 1;
  return days <= 45 ? "day" : days <= 200 ? "week" : "month";
}

/** Weeks begin on Monday. The first and the last period are cut to the range. */
export function periodsOf(range: Period, bucket: Bucket): Period[] {
  const periods: Period[] = [];
  const last = Date.parse(range.to);
  for (let start = Date.parse(range.from); start <= last; start = nextStart(start, bucket)) {
    if (periods.length === MAX_PERIODS) {
      const fix = bucket === "month" ? "Ask for fewer days." : "Ask for fewer days, or for a longer bucket.";
      throw new BelayError("bad_input", `${range.from} to ${range.to} is over ${MAX_PERIODS} ${bucket}s. ${fix}`);
    }
    periods.push({ from: dayOf(start), to: dayOf(Math.min(last, nextStart(start, bucket) - DAY_MS)) });
  }
  return periods;
}

function nextStart(ms: number, bucket: Bucket): number {
  const date = new Date(ms);
  if (bucket === "month") return date.setUTCMonth(date.getUTCMonth() + 1, 1);
  return ms + (bucket === "day" ? 1 : 7 - ((date.getUTCDay() + 6) % 7)) * DAY_MS;
}
