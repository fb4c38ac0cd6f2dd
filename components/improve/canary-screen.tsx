"use client";

import { useInfiniteQuery, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { Ban, Check } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { useCan } from "@/components/access/use-can";
import { POLL_MS, useTRPC, useTRPCClient } from "@/components/api/client";
import { explain, statusOf } from "@/components/api/failure";
import { diffHref } from "@/components/harness/places";
import { StatusText } from "@/components/ui/badge";
import { Button, ButtonLink } from "@/components/ui/button";
import { Confirm } from "@/components/ui/confirm";
import { MoreButton } from "@/components/ui/more-button";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import { Loaded } from "@/components/ui/states";
import { Prose } from "@/components/ui/text";
import { TimeAgo } from "@/components/ui/time";
import { oneLine } from "@/server/base/visible";
import type { CanarySide } from "@/server/run/canary";
import { CANARY_OUTCOME, CANARY_STATUS, type CanaryView } from "./canary-looks";
import { CanarySides } from "./canary-sides";
import { DetailHead, LINK_ROW, None, NoSuch, PAGING } from "./detail";
import { improveHref, proposalHref } from "./places";

const RUNS_PER_PAGE = 15;

export function CanaryScreen({ id }: { id: string }): ReactNode {
  const query = useQuery(
    useTRPC().canaries.get.queryOptions(
      { id },
      { refetchInterval: ({ state }) => state.data?.endedAt === null && POLL_MS },
    ),
  );
  if (statusOf(query.error) === 404) return <NoSuch noun="canary" id={id} />;
  return (
    <Loaded query={query} what="the canary">
      {(canary) => (
        <div className="grid grid-cols-1 gap-6">
          <Head canary={canary} />
          <CanarySides canary={canary} />
          <div className="grid grid-cols-1 items-start gap-6 md:grid-cols-2">
            <Runs key={`canary ${canary.status}`} canary={canary} side="canary" />
            <Runs key={`current ${canary.status}`} canary={canary} side="current" />
          </div>
        </div>
      )}
    </Loaded>
  );
}

function Head({ canary }: { canary: CanaryView }): ReactNode {
  const { id, projectId, version, baseline, proposalId, status, sentence, reason, isUnseen } = canary;
  const [trpc, client, cache, can] = [useTRPC(), useTRPCClient(), useQueryClient(), useCan("lead")];
  const refresh = (): Promise<void> => cache.invalidateQueries();
  const dismiss = useMutation(trpc.canaries.dismiss.mutationOptions({ onSettled: refresh }));
  const seen = can && isUnseen && (
    <Button busy={dismiss.isPending} onClick={() => dismiss.mutate({ id })}>
      Dismiss
    </Button>
  );
  return (
    <div className="grid grid-cols-1 gap-3">
      <DetailHead
        trail={{ Improve: improveHref(projectId) }}
        id={id}
        title={`Canary of version ${version}`}
        status={CANARY_STATUS[status]}
        line={
          <>
            Started by {oneLine(canary.startedBy)}, <TimeAgo at={canary.startedAt} />
          </>
        }
      >
        {proposalId ? (
          <ButtonLink href={proposalHref(proposalId)}>Its proposal</ButtonLink>
        ) : (
          <ButtonLink href={`${diffHref(baseline, version)}&project=${projectId}`}>Changes</ButtonLink>
        )}
        {can && canary.endedAt === null && (
          <>
            <Confirm
              trigger={<Button icon={<Ban />}>Stop…</Button>}
              title="Stop this canary?"
              lead={`Every new run gets version ${baseline} again. Runs that have begun keep their version.`}
              action="Stop the canary"
              onConfirm={() => client.canaries.stop.mutate({ id }).then(refresh)}
            />
            <Confirm
              trigger={
                <Button variant={canary.question === "held" ? "primary" : "plain"} icon={<Check />}>
                  Make current…
                </Button>
              }
              title={`Use version ${version} in place of version ${baseline}?`}
              lead="Every new run gets it. The canary ends, so nothing rolls it back by itself any more."
              action="Make current"
              onConfirm={() => client.canaries.promote.mutate({ id }).then(refresh)}
            />
          </>
        )}
      </DetailHead>
      <Notice tone={CANARY_STATUS[status].tone} action={seen}>
        {oneLine(sentence, 1000)}
        {reason && <Prose text={reason} className="text-muted" />}
      </Notice>
      {dismiss.error && <Notice tone="bad">{explain(dismiss.error)}</Notice>}
    </div>
  );
}

function Runs({ canary, side }: { canary: CanaryView; side: CanarySide }): ReactNode {
  const runs = useInfiniteQuery(
    useTRPC().canaries.runs.infiniteQueryOptions(
      { id: canary.id, side, limit: RUNS_PER_PAGE },
      { ...PAGING, refetchInterval: canary.endedAt === null && POLL_MS },
    ),
  );
  return (
    <Section title={`Runs on version ${side === "canary" ? canary.version : canary.baseline}`}>
      <Loaded query={runs} what="the runs" rows={2}>
        {({ pages }) =>
          pages[0]?.items.length === 0 ? (
            <None>None has been drawn. A run that names its version takes no part.</None>
          ) : (
            <ul className="panel divide-y">
              {pages
                .flatMap(({ items }) => items)
                .map(({ runId, name, outcome }) => (
                  <li key={runId}>
                    <Link href={`/runs/${runId}`} prefetch={false} className={LINK_ROW}>
                      <span className="min-w-0 flex-1 truncate">{oneLine(name)}</span>
                      <StatusText {...CANARY_OUTCOME[outcome ?? "open"]} />
                    </Link>
                  </li>
                ))}
            </ul>
          )
        }
      </Loaded>
      <MoreButton query={runs}>Show older runs</MoreButton>
    </Section>
  );
}
