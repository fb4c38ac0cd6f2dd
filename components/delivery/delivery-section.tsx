import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { POLL_MS, useTRPC } from "@/components/api/client";
import { Section } from "@/components/ui/page";
import type { Receipt } from "@/server/receipt/receipt";
import { UNDER_WAY } from "@/server/run/delivery";
import { DeliveryItem } from "./delivery-item";

const BUSY_POLL_MS = 1000;

/** Read from the deliveries and not from the receipt, so that a follow-up shows the pull request that it updates. */
export function DeliverySection({ receipt: { runId } }: { receipt: Receipt }): ReactNode {
  const { data } = useQuery(
    useTRPC().delivery.list.queryOptions(
      { runId },
      {
        refetchInterval({ state }) {
          const items = state.data?.items ?? [];
          if (items.some(({ isBusy }) => isBusy)) return BUSY_POLL_MS;
          return items.some((item) => UNDER_WAY.includes(item.state)) && POLL_MS;
        },
      },
    ),
  );
  if (!data?.items.length) return null;
  return (
    <Section title="Delivery">
      <div className="panel divide-y">
        {data.items.map((delivery) => (
          <DeliveryItem key={delivery.id} delivery={delivery} shownOn={runId} />
        ))}
      </div>
    </Section>
  );
}
