"use client";

import { keepPreviousData, useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { ReceiptText, SearchX } from "lucide-react";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { POLL_MS, useTRPC } from "@/components/api/client";
import { ButtonLink } from "@/components/ui/button";
import { MoreButton } from "@/components/ui/more-button";
import { Notice } from "@/components/ui/notice";
import { PageHeader } from "@/components/ui/page";
import { Empty, Loaded } from "@/components/ui/states";
import { edgeOfLocalDay } from "@/server/base/local-day";
import { receiptFiltersOf } from "./filters";
import { ReceiptRow } from "./receipt-row";
import { SearchBar } from "./search-bar";

const RECEIPTS_PER_PAGE = 30;

export function SearchScreen(): ReactNode {
  const trpc = useTRPC();
  const filters = receiptFiltersOf(useSearchParams());
  const period = { from: edgeOfLocalDay(filters.from, "start"), to: edgeOfLocalDay(filters.to, "end") };
  const found = useInfiniteQuery(
    trpc.receipts.search.infiniteQueryOptions(
      { ...filters, ...period, limit: RECEIPTS_PER_PAGE },
      {
        getNextPageParam: ({ nextCursor }) => nextCursor,
        placeholderData: keepPreviousData,
        refetchInterval: ({ state }) => state.data?.pages[0]?.indexing === true && POLL_MS,
      },
    ),
  );
  const known = useQuery(trpc.projects.list.queryOptions()).data?.items ?? [];
  const projects = new Map(known.map(({ id, name }) => [id, name]));
  const items = found.data?.pages.flatMap((page) => page.items) ?? [];
  return (
    <>
      <PageHeader title="Receipts" lead="What every finished run changed, proved and left open." />
      <SearchBar filters={filters} projects={projects} />
      {found.data?.pages[0]?.indexing && (
        <div className="mb-3">
          <Notice tone="neutral">Belay is still indexing earlier receipts, so some may be missing.</Notice>
        </div>
      )}
      <Loaded query={found} what="the receipts">
        {() =>
          items.length === 0 ? (
            <NoReceipts isFiltered={Object.values(filters).some(Boolean)} />
          ) : (
            <ul aria-label="Receipts" aria-busy={found.isPlaceholderData} className="panel divide-y">
              {items.map((item) => (
                <ReceiptRow
                  key={item.id}
                  item={item}
                  project={projects.size > 1 ? projects.get(item.projectId) : undefined}
                />
              ))}
            </ul>
          )
        }
      </Loaded>
      <MoreButton query={found}>Show older receipts</MoreButton>
    </>
  );
}

function NoReceipts({ isFiltered }: { isFiltered: boolean }): ReactNode {
  return isFiltered ? (
    <Empty
      icon={SearchX}
      title="No receipt matches"
      action={<ButtonLink href="/receipts">Show all receipts</ButtonLink>}
    >
      A receipt must have every word, whole. Try fewer words, or loosen the filters.
    </Empty>
  ) : (
    <Empty icon={ReceiptText} title="No receipts yet" action={<ButtonLink href="/runs">Go to the runs</ButtonLink>}>
      Each run gets one when it finishes.
    </Empty>
  );
}
