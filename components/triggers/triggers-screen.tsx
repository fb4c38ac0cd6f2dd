"use client";

import { useQuery } from "@tanstack/react-query";
import { Plus, Zap } from "lucide-react";
import type { ReactNode } from "react";
import { ForRole } from "@/components/access/for-role";
import { POLL_MS, useTRPC } from "@/components/api/client";
import { ButtonLink } from "@/components/ui/button";
import { PageHeader } from "@/components/ui/page";
import { Empty, Loaded } from "@/components/ui/states";
import { FiringList } from "./firing-list";
import { TriggerRow } from "./trigger-row";
import { UpkeepDialog } from "./upkeep-dialog";

/** A project has no more. */
const ALL = 100;

export function TriggersScreen(): ReactNode {
  const triggers = useQuery(useTRPC().triggers.list.queryOptions({ limit: ALL }, { refetchInterval: POLL_MS }));
  return (
    <div className="max-w-4xl">
      <PageHeader title="Triggers" lead="Start work on a schedule, on a signed webhook, or on an event of the forge.">
        <ForRole needs="author">
          <div className="flex gap-2">
            <UpkeepDialog />
            <ButtonLink variant="primary" href="/triggers/edit">
              <Plus /> New trigger
            </ButtonLink>
          </div>
        </ForRole>
      </PageHeader>
      <Loaded query={triggers} what="the triggers" rows={2}>
        {({ items }) =>
          items.length === 0 ? (
            <Empty icon={Zap} title="No triggers yet">
              Save a contract or a workflow, then add a trigger that starts it. Or add upkeep, which brings its own
              contract and schedule.
            </Empty>
          ) : (
            <div className="grid grid-cols-1 gap-8">
              <ul aria-label="Triggers" className="panel divide-y">
                {items.map((trigger) => (
                  <TriggerRow key={trigger.id} trigger={trigger} />
                ))}
              </ul>
              <FiringList triggers={items} />
            </div>
          )
        }
      </Loaded>
    </div>
  );
}
