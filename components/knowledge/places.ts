export type Place = Partial<
  Record<"tab" | "name" | "version" | "edit" | "source" | "run" | "path" | "symbol", string | number | null | undefined>
>;

/** Everything that the page shows is in its URL. */
export function hrefOf(place: Place): string {
  const query = new URLSearchParams(
    Object.entries(place).flatMap(([key, value]) => (value ? [[key, String(value)]] : [])),
  );
  return query.size > 0 ? `/knowledge?${query}` : "/knowledge";
}
