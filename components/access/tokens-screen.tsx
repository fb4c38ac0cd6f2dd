"use client";

import { useInfiniteQuery, useQuery, useQueryClient } from "@tanstack/react-query";
import { Ban, Ticket, TimerOff } from "lucide-react";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { useTRPC, useTRPCClient } from "@/components/api/client";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Confirm } from "@/components/ui/confirm";
import { MoreButton } from "@/components/ui/more-button";
import { PageHeader } from "@/components/ui/page";
import { Empty, Loaded } from "@/components/ui/states";
import { Tabs } from "@/components/ui/tabs";
import { Code } from "@/components/ui/text";
import { TimeAgo } from "@/components/ui/time";
import type { TokenView } from "@/server/api/routers/tokens";
import { NewToken } from "./new-token";
import { Row, Tag } from "./row";
import { useCan } from "./use-can";

const TABS = { live: { label: "Live", href: "/tokens" }, all: { label: "All", href: "/tokens?tab=all" } };

export function TokensScreen(): ReactNode {
  const trpc = useTRPC();
  const status = useSearchParams().get("tab") === "all" ? "all" : "live";
  const tokens = useInfiniteQuery(
    trpc.tokens.list.infiniteQueryOptions({ status }, { getNextPageParam: ({ nextCursor }) => nextCursor }),
  );
  const projects = useQuery(trpc.projects.list.queryOptions()).data?.items;
  const items = tokens.data?.pages.flatMap((page) => page.items) ?? [];
  const whose = useCan("owner") ? "Everyone's" : "Your";
  return (
    <div className="max-w-4xl">
      <PageHeader title="Tokens" lead={`${whose} keys to the API, for scripts and the command line.`}>
        <NewToken />
      </PageHeader>
      <Tabs name="Tokens" tabs={Object.values(TABS)} current={TABS[status].label} />
      <Loaded query={tokens} what="the tokens" rows={3}>
        {() =>
          items.length === 0 ? (
            <Empty icon={Ticket} title={status === "live" ? "No live tokens" : "No tokens yet"}>
              Make one here, or with <Code text="belay token create NAME" />.
            </Empty>
          ) : (
            <ul aria-label="Tokens" className="panel divide-y">
              {items.map((token) => (
                <TokenRow
                  key={token.id}
                  token={token}
                  project={projects?.find(({ id }) => id === token.projectId)?.name ?? token.projectId}
                />
              ))}
            </ul>
          )
        }
      </Loaded>
      <MoreButton query={tokens}>Show older tokens</MoreButton>
    </div>
  );
}

function TokenRow({ token, project }: { token: TokenView; project: string | null }): ReactNode {
  const [trpc, client, cache] = [useTRPC(), useTRPCClient(), useQueryClient()];
  const { id, name, status, role, readOnly, madeBy, lastUsedAt, expiresAt, revokedAt } = token;
  const revoke = (): Promise<unknown> =>
    client.tokens.revoke.mutate({ id }).finally(() => cache.invalidateQueries(trpc.tokens.pathFilter()));
  const title = (
    <>
      <span className="min-w-0">{name}</span> <Tag>{role}</Tag>
      {readOnly && <Tag>read-only</Tag>}
      {project && <Tag>only {project}</Tag>}
      {status === "revoked" && <Badge label="Revoked" tone="neutral" icon={Ban} />}
      {status === "expired" && <Badge label="Expired" tone="warn" icon={TimerOff} />}
    </>
  );
  const used = lastUsedAt ? (
    <>
      last used <TimeAgo at={lastUsedAt} />
    </>
  ) : (
    "never used"
  );
  const end = revokedAt ?? expiresAt;
  const ending = end ? (
    <>
      {status === "live" ? "expires" : status} <TimeAgo at={end} ahead={status === "live"} />
    </>
  ) : (
    "does not expire"
  );
  const note = (
    <>
      {madeBy ? `Made by ${madeBy}` : "Made on the server"}, {used}, {ending}
    </>
  );
  return (
    <Row title={title} note={note}>
      {status === "live" && (
        <Confirm
          trigger={<Button aria-label={`Revoke ${name}`}>Revoke</Button>}
          title={`Revoke ${name}?`}
          lead="It stops working at once, and so do the tokens that it made. Its runs go on."
          action="Revoke"
          onConfirm={revoke}
        />
      )}
    </Row>
  );
}
