import { useInfiniteQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { POLL_MS, useTRPC } from "@/components/api/client";
import { RunRow } from "@/components/runs/run-row";
import { MoreButton } from "@/components/ui/more-button";
import { Section } from "@/components/ui/page";
import { Loaded } from "@/components/ui/states";
import type { RunListItem } from "@/server/api/views";

const RUNS_PER_PAGE = 5;

export function WorkflowRuns({ name }: { name: string }): ReactNode {
  const runs = useInfiniteQuery(
    useTRPC().workflows.runs.infiniteQueryOptions(
      { name, limit: RUNS_PER_PAGE },
      { getNextPageParam: ({ nextCursor }) => nextCursor, refetchInterval: POLL_MS },
    ),
  );
  const items = (runs.data?.pages.flatMap((page) => page.items) ?? []) as RunListItem[];
  return (
    <Section title="Runs">
      <Loaded query={runs} what="the runs" rows={1}>
        {() =>
          items.length === 0 ? (
            <p className="panel px-3 py-2 text-sm text-muted">None yet. Start it here, or give it a trigger.</p>
          ) : (
            <ul className="panel divide-y">
              {items.map((run) => (
                <RunRow key={run.id} run={run} />
              ))}
            </ul>
          )
        }
      </Loaded>
      <MoreButton query={runs}>Show older runs</MoreButton>
    </Section>
  );
}
