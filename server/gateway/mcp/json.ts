const MAX_DEPTH = 64;

/** A copy with every text, keys too, passed through `change`. Undefined when it is nested over 64 deep. */
export function mapTexts<Value>(value: Value, change: (text: string) => string): Value | undefined {
  let isTooDeep = false;
  const copy = (each: unknown, depth: number): unknown => {
    if (typeof each === "string") return change(each);
    if (typeof each !== "object" || each === null) return each;
    if (depth >= MAX_DEPTH) return void (isTooDeep = true);
    if (Array.isArray(each)) return each.map((item) => copy(item, depth + 1));
    return Object.fromEntries(Object.entries(each).map(([key, item]) => [change(key), copy(item, depth + 1)]));
  };
  const copied = copy(value, 0) as Value;
  return isTooDeep ? undefined : copied;
}

/** Half a surrogate pair has no canonical JSON, and providers refuse it. */
export function wellFormed(text: string): string {
  return text.replace(/\p{Cs}/gu, "\ufffd");
}
