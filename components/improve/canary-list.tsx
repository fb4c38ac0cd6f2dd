import { useInfiniteQuery } from "@tanstack/react-query";
import Link from "next/link";
import type { ReactNode } from "react";
import { POLL_MS, useTRPC } from "@/components/api/client";
import { Badge } from "@/components/ui/badge";
import { MoreButton } from "@/components/ui/more-button";
import { Section } from "@/components/ui/page";
import { Loaded } from "@/components/ui/states";
import { TimeAgo } from "@/components/ui/time";
import { oneLine } from "@/server/base/visible";
import { CANARY_STATUS } from "./canary-looks";
import { LINK_ROW, None, PAGING } from "./detail";
import { canaryHref } from "./places";

export function CanaryList(): ReactNode {
  const canaries = useInfiniteQuery(
    useTRPC().canaries.list.infiniteQueryOptions({ limit: 5 }, { ...PAGING, refetchInterval: POLL_MS }),
  );
  return (
    <Section title="Canaries" note="A version on a share of new runs, rolled back if it does worse.">
      <Loaded query={canaries} what="the canaries" rows={1}>
        {({ pages }) =>
          pages[0]?.items.length === 0 ? (
            <None>
              None yet. Promote a proposal through one, or choose any version in the{" "}
              <Link href="/harness/history" className="link">
                harness’s history
              </Link>
              .
            </None>
          ) : (
            <ul className="panel divide-y">
              {pages
                .flatMap(({ items }) => items)
                .map(({ id, status, sentence, startedAt }) => (
                  <li key={id}>
                    <Link href={canaryHref(id)} className={LINK_ROW}>
                      <Badge {...CANARY_STATUS[status]} />
                      <span className="min-w-0 grow basis-64">{oneLine(sentence, 1000)}</span>
                      <span className="text-muted">
                        <TimeAgo at={startedAt} />
                      </span>
                    </Link>
                  </li>
                ))}
            </ul>
          )
        }
      </Loaded>
      <MoreButton query={canaries}>Show older canaries</MoreButton>
    </Section>
  );
}
