import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { Inbox } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { explain, statusOf } from "@/components/api/failure";
import { SettledElsewhere } from "@/components/approvals/answer";
import { useRefreshApprovals } from "@/components/approvals/use-answering";
import { MoreButton } from "@/components/ui/more-button";
import { Notice } from "@/components/ui/notice";
import { Empty, Loaded, Loading } from "@/components/ui/states";
import type { InboxItem, InboxKind } from "@/server/run/inbox";
import type { Outcome } from "./body";
import { InboxRow } from "./inbox-row";
import { KeyLegend } from "./key-legend";
import { keyOf, neighbour, rowsOf, type Row } from "./rows";
import { useInboxKeys } from "./use-inbox-keys";

/** Sooner than other lists, since runs stand still meanwhile. A hidden tab does not ask. */
const LOOK_EVERY_MS = 1000;

interface Filter {
  kind: InboxKind | undefined;
  assignee: string | undefined;
}

/** `linked` is the id of the item to begin with, however far down the list it is. */
export function InboxList({ filter, linked }: { filter: Filter; linked: string | undefined }): ReactNode {
  const { inbox } = useTRPC();
  const list = useInfiniteQuery(
    inbox.list.infiniteQueryOptions(filter, {
      getNextPageParam: ({ nextCursor }) => nextCursor,
      refetchInterval: LOOK_EVERY_MS,
      gcTime: 0,
    }),
  );
  const first = useQuery(
    inbox.get.queryOptions({ id: linked ?? "" }, { enabled: linked !== undefined, staleTime: "static", gcTime: 0 }),
  );
  if (linked && !first.isFetched) return <Loading what="the inbox" />;
  const isMissing = linked !== undefined && first.data === undefined;
  return (
    <Loaded query={list} what="the inbox">
      {({ pages }) => (
        <>
          {isMissing && <NotWaiting id={linked} error={first.error} />}
          <SteadyList
            items={pages.flatMap((page) => page.items)}
            end={pages.at(-1)?.nextCursor ?? null}
            // Someone who came for one item is not handed another in its place.
            first={isMissing ? null : first.data}
            isFiltered={Boolean(filter.kind ?? filter.assignee)}
            more={<MoreButton query={list}>Show more</MoreButton>}
          />
        </>
      )}
    </Loaded>
  );
}

function NotWaiting({ id, error }: { id: string; error: unknown }): ReactNode {
  if (error && statusOf(error) !== 404) return <Notice tone="bad">{explain(error)}</Notice>;
  if (id.startsWith("apr_")) return <SettledElsewhere id={id} />;
  return <Notice tone="neutral">What the link names no longer waits.</Notice>;
}

interface Cursor {
  /** Null once the person has closed the item. Undefined when the next one to come is to open by itself. */
  key: string | null | undefined;
  /** It opened by itself while the page was up, so no key press can have been meant for it. */
  isUnasked?: boolean;
}

/** The cursor is on an item and not on a place, so the list may change around it. Only its own answer moves it on. */
function SteadyList({
  items,
  end,
  first,
  isFiltered,
  more,
}: {
  items: InboxItem[];
  end: string | null;
  first: InboxItem | null | undefined;
  isFiltered: boolean;
  more: ReactNode;
}): ReactNode {
  const start = first === undefined ? items[0] : first;
  const [cursor, setCursor] = useState<Cursor>({ key: start && keyOf(start) });
  const [kept, setKept] = useState(start ? [start] : []);
  const [outcomes, setOutcomes] = useState<Record<string, Outcome>>({});
  const refresh = useRefreshApprovals();

  const rows = rowsOf(items, kept, end);
  const open = rows.filter(({ key, hasLeft }) => !hasLeft && !outcomes[key]);
  const moveTo = (row: Row | undefined, isUnasked = false): void => {
    setCursor({ key: row?.key, isUnasked });
    if (row) setKept((earlier) => [...earlier.filter((item) => keyOf(item) !== row.key), row.item]);
  };
  if (cursor.key && outcomes[cursor.key]) moveTo(neighbour(rows, open, cursor.key, 1) ?? open[0]);
  else if (cursor.key === undefined && open[0]) moveTo(open[0], true);

  const current = rows.find(({ key }) => key === cursor.key);
  const keys = useInboxKeys({
    current,
    isUnasked: cursor.isUnasked ?? false,
    takeUp: () => moveTo(current ?? open[0]),
    move(step) {
      const next = neighbour(rows, open, cursor.key, step);
      if (next) moveTo(next);
    },
  });
  const note = (id: string, outcome: Outcome, seen?: Row): void => {
    const row = seen ?? open.find(({ item }) => item.id === id);
    if (!row) return;
    setKept((earlier) => [...earlier, row.item]);
    setOutcomes((earlier) => ({ ...earlier, [row.key]: outcome }));
    refresh();
  };

  if (rows.length === 0) {
    return (
      <Empty icon={Inbox} title={isFiltered ? "Nothing here" : "Nothing needs you"}>
        {isFiltered
          ? "Nothing that waits fits this filter. An open item can be assigned to a member."
          : "Held calls, questions, plans, unknown effects, receipts and held memories wait here until someone answers."}
      </Empty>
    );
  }
  return (
    <div>
      <div className="panel divide-y">
        {rows.map((row) => (
          <InboxRow
            key={row.key}
            row={row}
            isOpen={row === current}
            isReady={row === current && keys.isReady}
            hasChanged={row.hasLeft && items.some(({ id }) => id === row.item.id)}
            outcome={outcomes[row.key]}
            onToggle={() => (row === current ? setCursor({ key: null }) : moveTo(row))}
            onShown={keys.onShown}
            onDecided={(outcome, id = row.item.id) => note(id, outcome, id === row.item.id ? row : undefined)}
          />
        ))}
      </div>
      {more}
      {end === null && open.length === 0 && (
        <div className="mt-4">
          <Notice tone="good">That was all.{!isFiltered && " Nothing else needs you."}</Notice>
        </div>
      )}
      <KeyLegend hint={keys.hint} />
    </div>
  );
}
