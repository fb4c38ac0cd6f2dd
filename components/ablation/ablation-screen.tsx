"use client";

import { useInfiniteQuery } from "@tanstack/react-query";
import { Scissors } from "lucide-react";
import Link from "next/link";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { useCan } from "@/components/access/use-can";
import { POLL_MS, useTRPC } from "@/components/api/client";
import { courseOf } from "@/components/evals/looks";
import { HarnessTabs } from "@/components/harness/harness-tabs";
import { Badge } from "@/components/ui/badge";
import { MoreButton } from "@/components/ui/more-button";
import { PageHeader, Section } from "@/components/ui/page";
import { setQuery } from "@/components/ui/query";
import { Empty, Loaded } from "@/components/ui/states";
import { Code } from "@/components/ui/text";
import { TimeAgo } from "@/components/ui/time";
import { AblationOffer } from "./offer";
import { Result } from "./result";
import { StartDialog } from "./start-dialog";

const PER_PAGE = 8;

export function AblationScreen(): ReactNode {
  const canStart = useCan("lead");
  const ablations = useInfiniteQuery(
    useTRPC().ablations.list.infiniteQueryOptions(
      { limit: PER_PAGE },
      { getNextPageParam: ({ nextCursor }) => nextCursor, refetchInterval: POLL_MS },
    ),
  );
  const all = ablations.data?.pages.flatMap(({ items }) => items) ?? [];
  const chosen = useSearchParams().get("id") || all[0]?.id;
  return (
    <>
      <PageHeader title="Harness" lead="Whether each component earns what it costs.">
        {canStart && <StartDialog />}
      </PageHeader>
      <HarnessTabs current="Ablation" />
      <Loaded query={ablations} what="the ablations">
        {() =>
          chosen === undefined ? (
            <Empty icon={Scissors} title="No ablation yet">
              With a{" "}
              <Link href="/harness/files" className="link">
                saved harness version
              </Link>{" "}
              and an{" "}
              <Link href="/evals" className="link">
                eval suite
              </Link>
              , a lead starts one here or with <Code text="belay ablate SUITE" className="text-ink" />.
            </Empty>
          ) : (
            <div className="grid grid-cols-1 gap-6">
              <AblationOffer />
              <Result key={chosen} id={chosen} />
              {all.length > 1 && (
                <Section title="All ablations">
                  <ul className="panel divide-y">
                    {all.map((each) => (
                      <li key={each.id}>
                        <button
                          type="button"
                          aria-current={each.id === chosen || undefined}
                          className="flex w-full flex-wrap items-center gap-x-3 gap-y-1 px-4 py-2.5 text-left text-sm -outline-offset-2 hover:bg-wash/60 aria-[current]:bg-sunken"
                          onClick={() => setQuery({ id: each.id })}
                        >
                          <Badge {...courseOf(each)} />
                          <span className="min-w-0 grow basis-40 font-medium">
                            Version {each.version} on {each.suite}
                          </span>
                          <span className="text-muted">
                            <TimeAgo at={each.createdAt} />
                          </span>
                        </button>
                      </li>
                    ))}
                  </ul>
                  <MoreButton query={ablations}>Show older ablations</MoreButton>
                </Section>
              )}
            </div>
          )
        }
      </Loaded>
    </>
  );
}
