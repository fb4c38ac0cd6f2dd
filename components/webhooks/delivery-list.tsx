import { useInfiniteQuery } from "@tanstack/react-query";
import { Send } from "lucide-react";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { POLL_MS, useTRPC } from "@/components/api/client";
import { Choice } from "@/components/ui/choice";
import { MoreButton } from "@/components/ui/more-button";
import { Section } from "@/components/ui/page";
import { setQuery } from "@/components/ui/query";
import { Empty, Loaded } from "@/components/ui/states";
import { DELIVERY_STATUSES } from "@/server/run/webhook-events";
import { DeliveryRow } from "./delivery-row";
import { DELIVERY, type Endpoint } from "./looks";

const DELIVERIES_PER_PAGE = 30;

export function DeliveryList({ endpoints }: { endpoints: Endpoint[] }): ReactNode {
  const query = useSearchParams();
  const endpointId = endpoints.find(({ id }) => id === query.get("endpoint"))?.id;
  const status = DELIVERY_STATUSES.find((each) => each === query.get("status"));
  const deliveries = useInfiniteQuery(
    useTRPC().deliveries.list.infiniteQueryOptions(
      { endpointId, status, limit: DELIVERIES_PER_PAGE },
      { getNextPageParam: ({ nextCursor }) => nextCursor, refetchInterval: POLL_MS },
    ),
  );
  const items = deliveries.data?.pages.flatMap((page) => page.items) ?? [];
  const names = Object.fromEntries(endpoints.map(({ id, name }) => [id, { label: name }]));
  return (
    <Section title="Deliveries">
      <div className="mb-3 flex gap-2">
        <Choice
          label="Endpoint"
          any="Any endpoint"
          value={endpointId}
          options={names}
          onChange={(endpoint) => setQuery({ endpoint })}
        />
        <Choice
          label="Status"
          any="Any status"
          value={status}
          options={DELIVERY}
          onChange={(chosen) => setQuery({ status: chosen })}
        />
      </div>
      <Loaded query={deliveries} what="the deliveries">
        {() =>
          items.length === 0 ? (
            <Empty icon={Send} title={endpointId || status ? "No delivery matches" : "Nothing was sent yet"}>
              {endpointId || status ? "Loosen the filters to see more." : "Test an endpoint, or start a run."}
            </Empty>
          ) : (
            <ul aria-label="Deliveries" className="panel divide-y overflow-hidden">
              {items.map((delivery) => (
                <DeliveryRow key={delivery.id} delivery={delivery} to={names[delivery.endpointId]?.label} />
              ))}
            </ul>
          )
        }
      </Loaded>
      <MoreButton query={deliveries}>Show older deliveries</MoreButton>
    </Section>
  );
}
