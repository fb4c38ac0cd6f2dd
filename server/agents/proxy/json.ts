/** Readers for JSON that nobody vouches for. What has the wrong type reads as empty. */

export type Fields = Record<string, unknown>;

export function fields(value: unknown): Fields {
  return typeof value === "object" && value !== null ? (value as Fields) : {};
}

/** One object reads as a list of one, as Google's API takes it. */
export function list(value: unknown): Fields[] {
  return value === undefined || value === null ? [] : [value].flat().map(fields);
}

export function text(value: unknown): string {
  return typeof value === "string" ? value : "";
}

export function count(value: unknown): number {
  const number = typeof value === "string" ? Number(value) : value;
  return typeof number === "number" && Number.isSafeInteger(number) && number > 0 ? number : 0;
}
