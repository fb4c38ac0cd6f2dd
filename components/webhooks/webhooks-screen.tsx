"use client";

import { useQuery } from "@tanstack/react-query";
import { Plus, Webhook } from "lucide-react";
import type { ReactNode } from "react";
import { ForRole, RoleWall } from "@/components/access/for-role";
import { POLL_MS, useTRPC } from "@/components/api/client";
import { Button } from "@/components/ui/button";
import { PageHeader } from "@/components/ui/page";
import { Empty, Loaded } from "@/components/ui/states";
import { DeliveryList } from "./delivery-list";
import { EndpointDialog } from "./endpoint-dialog";
import { EndpointRow } from "./endpoint-row";

export function WebhooksScreen(): ReactNode {
  const add = (
    <Button variant="primary" icon={<Plus />}>
      Add endpoint
    </Button>
  );
  return (
    <div className="max-w-4xl">
      <PageHeader title="Webhooks" lead="Tell programs what runs do, and people what waits for them.">
        <ForRole needs="lead">
          <EndpointDialog trigger={add} />
        </ForRole>
      </PageHeader>
      <RoleWall needs="lead" what="Managing webhooks">
        <Endpoints />
      </RoleWall>
    </div>
  );
}

function Endpoints(): ReactNode {
  const endpoints = useQuery(useTRPC().webhooks.list.queryOptions({}, { refetchInterval: POLL_MS }));
  return (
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
  );
}
