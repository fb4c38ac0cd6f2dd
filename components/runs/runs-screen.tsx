"use client";

import { useInfiniteQuery } from "@tanstack/react-query";
import { ListChecks, Plus, SearchX } from "lucide-react";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { ForRole } from "@/components/access/for-role";
import { POLL_MS, useTRPC } from "@/components/api/client";
import { ButtonLink } from "@/components/ui/button";
import { MoreButton } from "@/components/ui/more-button";
import { PageHeader } from "@/components/ui/page";
import { Empty, Loaded } from "@/components/ui/states";
import { Code } from "@/components/ui/text";
import { Figures } from "./figures";
import { FilterBar } from "./filter-bar";
import { filtersOf } from "./filters";
import { RunRow } from "./run-row";

const RUNS_PER_PAGE = 30;

export function RunsScreen(): ReactNode {
  const filters = filtersOf(useSearchParams());
  const filtered = Object.values(filters).some(Boolean);
  const runs = useInfiniteQuery(
    useTRPC().runs.list.infiniteQueryOptions(
      { ...filters, limit: RUNS_PER_PAGE },
      { getNextPageParam: ({ nextCursor }) => nextCursor, refetchInterval: POLL_MS },
    ),
  );
  const items = runs.data?.pages.flatMap((page) => page.items) ?? [];
  const noneAtAll = runs.isSuccess && items.length === 0 && !filtered;
  return (
    <>
      <PageHeader title="Runs" lead="Each run is one contract, carried out and checked.">
        <ForRole needs="author">
          <ButtonLink href="/contracts/new" variant="primary" className="max-lg:hidden">
            <Plus /> New run
          </ButtonLink>
        </ForRole>
      </PageHeader>
      <Figures />
      {!noneAtAll && <FilterBar {...filters} />}
      <Loaded query={runs} what="the runs">
        {() =>
          items.length === 0 ? (
            <NoRuns filtered={filtered} />
          ) : (
            <ul aria-label="Runs" className="panel divide-y">
              {items.map((run) => (
                <RunRow key={run.id} run={run} />
              ))}
            </ul>
          )
        }
      </Loaded>
      <MoreButton query={runs}>Show older runs</MoreButton>
    </>
  );
}

function NoRuns({ filtered }: { filtered: boolean }): ReactNode {
  if (filtered) {
    return (
      <Empty icon={SearchX} title="No run matches" action={<ButtonLink href="/runs">Show all runs</ButtonLink>}>
        Loosen the filters to see more.
      </Empty>
    );
  }
  const action = (
    <ForRole needs="author">
      <ButtonLink href="/contracts/new" variant="primary">
        Write a contract
      </ButtonLink>
    </ForRole>
  );
  return (
    <Empty icon={ListChecks} title="No runs yet" action={action}>
      A contract says what to achieve and what proves it. Write one here, start one with{" "}
      <Code text="belay run FILE" className="text-ink" />, or try <Code text="belay demo" className="text-ink" />, which
      needs no key.
    </Empty>
  );
}
