/** For all the report files of a check together. */
export const MAX_REPORT_BYTES = 32 * 1024 * 1024;
export const MAX_CASES = 250_000;
export const MAX_DEPTH = 64;
/** Lines that are not blank, or the objects and arrays of a JSON report. */
export const MAX_ITEMS = 2_000_000;
export const MAX_LINE_LENGTH = 2000;
export const MAX_NAME_LENGTH = 500;
export const MAX_MESSAGE_BYTES = 2000;

/** Stops a reader. The message completes a sentence that starts with "The report". */
export class Unreadable extends Error {}

export function requireFewCases(count: number): void {
  if (count > MAX_CASES) throw new Unreadable(`has more than ${MAX_CASES} tests`);
}

export function requireShallow(depth: number): void {
  if (depth > MAX_DEPTH) throw new Unreadable(`is nested more than ${MAX_DEPTH} levels deep`);
}
