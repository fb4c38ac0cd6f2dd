"use client";

import { useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { ForRole } from "@/components/access/for-role";
import { POLL_MS, useTRPC } from "@/components/api/client";
import { Button } from "@/components/ui/button";
import { PageHeader } from "@/components/ui/page";
import { Loaded } from "@/components/ui/states";
import { DialCard } from "./dial-card";
import { DialDialog } from "./dial-dialog";
import { DecisionList, HistoryList } from "./dial-lists";

export function AutonomyScreen(): ReactNode {
  const dials = useQuery(useTRPC().autonomy.list.queryOptions(undefined, { refetchInterval: POLL_MS }));
  return (
    <div className="max-w-5xl">
      <PageHeader
        title="Autonomy"
        lead="How much of each kind of work goes ahead without a person, and what it has earned."
      >
        <ForRole needs="lead">
          <DialDialog trigger={<Button icon={<Plus />}>Another kind…</Button>} />
        </ForRole>
      </PageHeader>
      <Loaded query={dials} what="the dials" rows={3}>
        {({ items }) => (
          <div className="grid grid-cols-1 gap-8">
            <div className="grid grid-cols-1 gap-4">
              {items.map((dial) => (
                <DialCard key={dial.kind} dial={dial} />
              ))}
            </div>
            <DecisionList />
            <HistoryList />
          </div>
        )}
      </Loaded>
    </div>
  );
}
