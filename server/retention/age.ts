import { DAY_MS, HOUR_MS } from "@/server/base/durations";
import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import type { Settings } from "@/server/machine/settings";

const MAX_YEARS = 100;

// No "m" and no bare number: reading months as minutes, or days as seconds, would delete nearly everything.
const UNITS: [RegExp, number][] = [
  [/^(s|secs?|seconds?)$/, 1000],
  [/^(mins?|minutes?)$/, 60_000],
  [/^(h|hrs?|hours?)$/, HOUR_MS],
  [/^(d|days?)$/, DAY_MS],
  [/^(w|weeks?)$/, 7 * DAY_MS],
  [/^(y|years?)$/, 365 * DAY_MS],
];

/** In milliseconds. Undefined when `text` is no age. */
export function readAge(text: string): number | undefined {
  const [, amount, name = ""] = /^(\d{1,10}) ?([a-z]+)$/.exec(text.trim().toLowerCase()) ?? [];
  const ms = Number(amount) * (UNITS.find(([pattern]) => pattern.test(name))?.[1] ?? NaN);
  return ms <= MAX_YEARS * 365 * DAY_MS ? ms : undefined;
}

/** How long a finished run keeps its blobs: `given`, or else BELAY_RETENTION. Null is for ever. */
export function retentionOf({ env }: Settings, given?: string): number | null {
  const text = (given ?? env.BELAY_RETENTION ?? "").trim();
  if (given === undefined && /^(for ?ever)?$/i.test(text)) return null;
  const ms = readAge(text);
  if (ms !== undefined) return ms;
  const problem = `"${oneLine(text, 40)}" is not an age of up to ${MAX_YEARS}y. Write a whole number and one of s, min, h, d, w and y, such as 90d.`;
  throw given === undefined
    ? new BelayError("setup", `BELAY_RETENTION: ${problem}`)
    : new BelayError("bad_input", problem);
}
