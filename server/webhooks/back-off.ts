const [SECOND, MINUTE, HOUR] = [1000, 60_000, 3_600_000];

/** The wait after each failure in a row. Together they outlast a weekend. */
const WAITS_MS = [
  5 * SECOND,
  30 * SECOND,
  5 * MINUTE,
  30 * MINUTE,
  2 * HOUR,
  5 * HOUR,
  10 * HOUR,
  14 * HOUR,
  20 * HOUR,
  24 * HOUR,
];
const JITTER = 0.1;
const MAX_WAIT_MS = 24 * HOUR;

/** Undefined once it is time to give up. A receiver may ask for a longer wait, and never for a shorter one. */
export function waitAfter(failures: number, askedMs: number = 0): number | undefined {
  const wait = WAITS_MS[failures - 1];
  if (wait === undefined) return undefined;
  return Math.round(Math.max(wait * (1 + JITTER * Math.random()), Math.min(askedMs, MAX_WAIT_MS)));
}

/** Reads a Retry-After header: seconds, or a date. */
export function askedWaitMs(header: string = ""): number | undefined {
  const ms = /^\d+$/.test(header.trim()) ? Number(header) * SECOND : Date.parse(header) - Date.now();
  return ms > 0 ? ms : undefined;
}
