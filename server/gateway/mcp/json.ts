import { isTooDeep } from "../outside/json";

/** A copy with every text, keys too, passed through `change`. Undefined when it is nested too deep to handle. */
export function mapTexts<Value>(value: Value, change: (text: string) => string): Value | undefined {
  const copy = (each: unknown): unknown => {
    if (typeof each === "string") return change(each);
    if (typeof each !== "object" || each === null) return each;
    if (Array.isArray(each)) return each.map(copy);
    return Object.fromEntries(Object.entries(each).map(([key, item]) => [change(key), copy(item)]));
  };
  return isTooDeep(value) ? undefined : (copy(value) as Value);
}

/** Half a surrogate pair has no canonical JSON, and providers refuse it. */
export function wellFormed(text: string): string {
  return text.replace(/\p{Cs}/gu, "\ufffd");
}
