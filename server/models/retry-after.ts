export const MAX_RETRY_AFTER_MS = 3_600_000;

const NUMBER = /^\d+(\.\d+)?$/;

/** How long the server asked the next request to wait. Gemini says it in the body, as does an error inside a stream. */
export function retryAfterMs(headers: Headers | undefined, body: string, now: number): number | undefined {
  const milliseconds = headers?.get("retry-after-ms") ?? "";
  if (NUMBER.test(milliseconds)) return bounded(Number(milliseconds));

  const header = headers?.get("retry-after") ?? "";
  if (NUMBER.test(header)) return bounded(Number(header) * 1000);
  // `Date.parse` alone would read "-5" as a year.
  const date = /\d:\d\d:\d\d/.test(header) ? Date.parse(header) : Number.NaN;
  if (!Number.isNaN(date)) return bounded(date - now);

  const seconds = /"retryDelay":\s*"(\d+(?:\.\d+)?)s"/.exec(body)?.[1];
  if (seconds !== undefined) return bounded(Number(seconds) * 1000);

  const [, minutes = 0, amount, unit] = /try again in (?:(\d+)m)?(\d+(?:\.\d+)?)(m?s)\b/i.exec(body) ?? [];
  return amount ? bounded(Number(minutes) * 60_000 + Number(amount) * (unit === "ms" ? 1 : 1000)) : undefined;
}

function bounded(milliseconds: number): number {
  return Math.min(Math.max(Math.ceil(milliseconds), 0), MAX_RETRY_AFTER_MS);
}
