"use client";

import { useQuery } from "@tanstack/react-query";
import { Plus, Webhook } from "lucide-react";
import type { ReactNode } from "react";
import { POLL_MS, useTRPC } from "@/components/api/client";
import { Button } from "@/components/ui/button";
import { PageHeader } from "@/components/ui/page";
import { Empty, Loaded } from "@/components/ui/states";
import { DeliveryList } from "./delivery-list";
import { EndpointDialog } from "./endpoint-dialog";
import { EndpointRow } from "./endpoint-row";

export function WebhooksScreen(): ReactNode {
  const endpoints = useQuery(useTRPC().webhooks.list.queryOptions({}, { refetchInterval: POLL_MS }));
  const add = (
    <Button variant="primary" icon={<Plus />}>
      Add endpoint
    </Button>
  );
  return (
    <div className="max-w-4xl">
      <PageHeader title="Webhooks" lead="Tell programs what runs do, and people what waits for them.">
        {endpoints.data && <EndpointDialog trigger={add} />}
      </PageHeader>
      <Loaded query={endpoints} what="the endpoints" rows={2}>
        {({ items }) =>
          items.length === 0 ? (
            <Empty icon={Webhook} title="No endpoints yet">
              Add a URL for signed webhooks, or a Slack channel or e-mail addresses for notices that link to each
              approval.
            </Empty>
          ) : (
            <div className="grid grid-cols-1 gap-8">
              <ul aria-label="Endpoints" className="panel divide-y">
                {items.map((endpoint) => (
                  <EndpointRow key={endpoint.id} endpoint={endpoint} />
                ))}
              </ul>
              <DeliveryList endpoints={items} />
            </div>
          )
        }
      </Loaded>
    </div>
  );
}
