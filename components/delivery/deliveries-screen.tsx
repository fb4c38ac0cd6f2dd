"use client";

import { useInfiniteQuery } from "@tanstack/react-query";
import { GitPullRequestArrow, SearchX } from "lucide-react";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { POLL_MS, useTRPC } from "@/components/api/client";
import { ButtonLink } from "@/components/ui/button";
import { Choice } from "@/components/ui/choice";
import { MoreButton } from "@/components/ui/more-button";
import { PageHeader } from "@/components/ui/page";
import { setQuery } from "@/components/ui/query";
import { Empty, Loaded } from "@/components/ui/states";
import { Code } from "@/components/ui/text";
import { DELIVERY_STATES } from "@/server/run/delivery";
import { DeliveryItem } from "./delivery-item";
import { DELIVERY } from "./states";

const PER_PAGE = 30;

export function DeliveriesScreen(): ReactNode {
  const query = useSearchParams();
  const state = DELIVERY_STATES.find((each) => each === query.get("state"));
  const runId = query.get("run") || undefined;
  const deliveries = useInfiniteQuery(
    useTRPC().delivery.list.infiniteQueryOptions(
      { state, runId, limit: PER_PAGE },
      { getNextPageParam: ({ nextCursor }) => nextCursor, refetchInterval: POLL_MS },
    ),
  );
  const items = deliveries.data?.pages.flatMap((page) => page.items) ?? [];
  return (
    <>
      <PageHeader title="Deliveries" lead="Results on their way out: pull requests, branches and patch files.">
        <div className="flex gap-2">
          {runId && <ButtonLink href="/deliveries">Of all runs</ButtonLink>}
          <Choice
            label="State"
            any="Any state"
            value={state}
            options={DELIVERY}
            onChange={(chosen) => setQuery({ state: chosen })}
          />
        </div>
      </PageHeader>
      <Loaded query={deliveries} what="the deliveries">
        {() =>
          items.length === 0 ? (
            <NoDeliveries isFiltered={Boolean(state ?? runId)} />
          ) : (
            <ul aria-label="Deliveries" className="grid grid-cols-1 gap-3">
              {items.map((delivery) => (
                <li key={delivery.id} className="panel">
                  <DeliveryItem delivery={delivery} />
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
      <MoreButton query={deliveries}>Show older deliveries</MoreButton>
    </>
  );
}

function NoDeliveries({ isFiltered }: { isFiltered: boolean }): ReactNode {
  if (isFiltered) {
    return (
      <Empty icon={SearchX} title="No delivery matches" action={<ButtonLink href="/deliveries">Show all</ButtonLink>}>
        Loosen the filter to see more.
      </Empty>
    );
  }
  return (
    <Empty icon={GitPullRequestArrow} title="No deliveries yet">
      Give a contract <Code text="deliver: pull_request" className="text-ink" />, or choose Deliver on a receipt.
    </Empty>
  );
}
