import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { BookOpen, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { POLL_MS, useTRPC } from "@/components/api/client";
import { MoreButton } from "@/components/ui/more-button";
import { Notice } from "@/components/ui/notice";
import { Empty, Loaded } from "@/components/ui/states";
import { visible } from "@/server/base/visible";
import type { MemoryView } from "@/server/run/memory-view";
import { MemoryRow } from "./memory-row";
import { KINDS, TABS, type TabName } from "./tabs";

export function Listed({ tab, contains, only }: { tab: TabName; contains: string; only: string }): ReactNode {
  const { wanted, empty } = TABS[tab];
  const filters = {
    contains: contains || undefined,
    kind: Object.hasOwn(KINDS, only) ? (only as MemoryView["kind"]) : undefined,
    pinned: only === "pinned" || undefined,
    stale: only === "stale" || undefined,
  };
  const listed = useInfiniteQuery(
    useTRPC().memory.list.infiniteQueryOptions(
      { ...wanted, ...filters },
      // What waits must not move under the pointer of someone who is about to accept it.
      { getNextPageParam: ({ nextCursor }) => nextCursor, refetchInterval: tab !== "waiting" && POLL_MS },
    ),
  );
  const items = listed.data?.pages.flatMap((page) => page.items) ?? [];
  const none = Object.values(filters).some(Boolean) ? (
    <NoMatch />
  ) : (
    <Empty icon={BookOpen} title={empty.title}>
      {empty.help}
    </Empty>
  );
  return (
    <>
      <Loaded query={listed} what="the memories">
        {() => (items.length === 0 ? none : <Rows items={items} />)}
      </Loaded>
      <MoreButton query={listed}>Show older memories</MoreButton>
    </>
  );
}

export function Found({ query }: { query: string }): ReactNode {
  const found = useQuery(useTRPC().memory.search.queryOptions({ query }, { refetchOnWindowFocus: false }));
  return (
    <Loaded query={found} what="the matches">
      {({ items, by, warning }) => (
        <div className="grid grid-cols-1 gap-3">
          {warning && <Notice tone="warn">{visible(warning)}</Notice>}
          <p className="text-sm text-muted">Searched by {by}, best first.</p>
          {items.length === 0 ? <NoMatch /> : <Rows items={items} />}
        </div>
      )}
    </Loaded>
  );
}

export function OneMemory({ id }: { id: string }): ReactNode {
  const memory = useQuery(useTRPC().memory.get.queryOptions({ id }));
  return (
    <Loaded query={memory} what="the memory" rows={1}>
      {(item) => <Rows items={[item]} />}
    </Loaded>
  );
}

function Rows({ items }: { items: MemoryView[] }): ReactNode {
  return (
    <ul aria-label="Memories" className="panel divide-y">
      {items.map((memory) => (
        <MemoryRow key={memory.id} memory={memory} />
      ))}
    </ul>
  );
}

function NoMatch(): ReactNode {
  return (
    <Empty icon={SearchX} title="No memory matches">
      Try other words, or another tab.
    </Empty>
  );
}
