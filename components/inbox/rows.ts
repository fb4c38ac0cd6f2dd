import type { InboxItem } from "@/server/run/inbox";

export interface Row {
  /** An item that has changed is another row, so that no answer meant for the one before can reach it. */
  key: string;
  item: InboxItem;
  /** The list no longer has it. */
  hasLeft: boolean;
}

export function keyOf({ id, kind, revision }: InboxItem): string {
  return `${id} ${kind} ${revision}`;
}

/**
 * The items that wait, with those that were opened on this page kept in their places. `end` is the last position that
 * was read, or null when the list was read to its end. Nothing is known of a kept item that lies beyond it.
 */
export function rowsOf(listed: InboxItem[], kept: InboxItem[], end: string | null): Row[] {
  const rows = new Map<string, Row>();
  for (const item of kept) {
    rows.set(keyOf(item), { key: keyOf(item), item, hasLeft: end === null || item.position <= end });
  }
  for (const item of listed) rows.set(keyOf(item), { key: keyOf(item), item, hasLeft: false });
  return [...rows.values()].toSorted((one, other) => one.item.position.localeCompare(other.item.position, "en"));
}

/** The nearest row after `from`, or with a step of -1 before it, that is among `open`. */
export function neighbour(rows: Row[], open: Row[], from: string | null | undefined, step: 1 | -1): Row | undefined {
  const ordered = step === 1 ? rows : rows.toReversed();
  return ordered.slice(ordered.findIndex(({ key }) => key === from) + 1).find((row) => open.includes(row));
}
