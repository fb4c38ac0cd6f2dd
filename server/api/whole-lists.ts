import { z } from "zod";
import { CURSOR_RULE, MAX_PAGE, type Page } from "./inputs";

/** For a list that is read in one piece anyway, and that released programs expect whole: with no `limit`, it still is. */
export const optionalPaging = {
  cursor: z
    .string()
    .regex(/^after-[\w-]{1,1000}$/, CURSOR_RULE)
    .nullish(),
  limit: z.int().min(1).max(MAX_PAGE).optional(),
};

export const onlyPaging = z.object(optionalPaging).prefault({});

/**
 * A page of `all`. Pages go by `nameOf`, so that items may come and go between two of them. Without it they go by
 * position, for a list that only grows at its end.
 */
export function sliceOf<Item>(
  all: Item[],
  { cursor, limit }: { cursor?: string | null | undefined; limit?: number | undefined },
  nameOf?: (item: Item) => string,
): Page<Item> {
  if (!cursor && limit === undefined) return { items: all, nextCursor: null };
  const after = Buffer.from(cursor?.slice("after-".length) ?? "", "base64url").toString();
  const rest = all
    .map((item, index) => ({ item, key: nameOf?.(item) ?? String(index).padStart(9, "0") }))
    .filter(({ key }) => key > after)
    .toSorted((one, other) => (one.key < other.key ? -1 : 1));
  const shown = rest.slice(0, limit);
  const last = shown.length < rest.length ? shown.at(-1) : undefined;
  return {
    items: shown.map(({ item }) => item),
    nextCursor: last ? `after-${Buffer.from(last.key).toString("base64url")}` : null,
  };
}
