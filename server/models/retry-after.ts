export const MAX_RETRY_AFTER_MS = 3_600_000;

const NUMBER = /^\d+(\.\d+)?$/;
/** OpenAI writes "1h2m3.5s", and Azure "35 seconds". */
const IN_WORDS = /(?:try again in|retry after) (?:(\d+)h)?(?:(\d+)m)?(\d+(?:\.\d+)?) ?(ms|s|seconds?)\b/i;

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

  const [, hours = 0, minutes = 0, amount, unit] = IN_WORDS.exec(body) ?? [];
  if (!amount) return undefined;
  return bounded((Number(hours) * 60 + Number(minutes)) * 60_000 + Number(amount) * (unit === "ms" ? 1 : 1000));
}

function bounded(milliseconds: number): number {
  return Math.min(Math.max(Math.ceil(milliseconds), 0), MAX_RETRY_AFTER_MS);
}
