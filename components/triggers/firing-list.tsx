import { useInfiniteQuery } from "@tanstack/react-query";
import { History } from "lucide-react";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { POLL_MS, useTRPC } from "@/components/api/client";
import { Choice } from "@/components/ui/choice";
import { MoreButton } from "@/components/ui/more-button";
import { Section } from "@/components/ui/page";
import { setQuery } from "@/components/ui/query";
import { Empty, Loaded } from "@/components/ui/states";
import { FIRING_STATUSES } from "@/server/run/firings";
import { FiringRow } from "./firing-row";
import { FIRING, type Trigger } from "./looks";

const FIRINGS_PER_PAGE = 30;

export function FiringList({ triggers }: { triggers: Trigger[] }): ReactNode {
  const query = useSearchParams();
  const trigger = triggers.find(({ id }) => id === query.get("trigger"))?.id;
  const status = FIRING_STATUSES.find((each) => each === query.get("status"));
  const firings = useInfiniteQuery(
    useTRPC().firings.list.infiniteQueryOptions(
      { trigger, status, limit: FIRINGS_PER_PAGE },
      { getNextPageParam: ({ nextCursor }) => nextCursor, refetchInterval: POLL_MS },
    ),
  );
  const items = firings.data?.pages.flatMap((page) => page.items) ?? [];
  const names = Object.fromEntries(triggers.map(({ id, name }) => [id, { label: name }]));
  return (
    <Section title="History">
      <div className="mb-3 flex gap-2">
        <Choice
          label="Trigger"
          any="Any trigger"
          value={trigger}
          options={names}
          onChange={(chosen) => setQuery({ trigger: chosen })}
        />
        <Choice
          label="Status"
          any="Any status"
          value={status}
          options={FIRING}
          onChange={(chosen) => setQuery({ status: chosen })}
        />
      </div>
      <Loaded query={firings} what="the history">
        {() =>
          items.length === 0 ? (
            <Empty icon={History} title={trigger || status ? "No firing matches" : "Nothing has fired yet"}>
              {trigger || status ? "Loosen the filters to see more." : "Fire a trigger now to try it."}
            </Empty>
          ) : (
            <ul aria-label="Firings" className="panel divide-y overflow-hidden">
              {items.map((firing) => (
                <FiringRow key={firing.id} firing={firing} startsOpen={firing.id === query.get("firing")} />
              ))}
            </ul>
          )
        }
      </Loaded>
      <MoreButton query={firings}>Show older firings</MoreButton>
    </Section>
  );
}
