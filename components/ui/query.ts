/** Changes the address's query in place, with no request. An undefined or empty value takes its name out. */
export function setQuery(values: Record<string, string | number | undefined>, step: "push" | "replace" = "push"): void {
  const url = new URL(location.href);
  for (const [name, value = ""] of Object.entries(values)) {
    if (value === "") url.searchParams.delete(name);
    else url.searchParams.set(name, String(value));
  }
  if (url.href !== location.href) history[`${step}State`](null, "", url);
}

/** Undefined unless the query gives `name` a whole number from 1. */
export function countIn(query: Pick<URLSearchParams, "get">, name: string): number | undefined {
  const value = query.get(name) ?? "";
  return /^[1-9]\d{0,9}$/.test(value) ? Number(value) : undefined;
}
