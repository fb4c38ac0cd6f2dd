import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { ForRole } from "@/components/access/for-role";
import { useTRPC } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import { ForgeLink } from "@/components/parameters/given-section";
import { StatusText } from "@/components/ui/badge";
import { Button, ButtonLink } from "@/components/ui/button";
import { Disclosure } from "@/components/ui/disclosure";
import { Notice } from "@/components/ui/notice";
import { Loaded } from "@/components/ui/states";
import { VERDICT } from "@/components/ui/statuses";
import { Code, Json, Prose } from "@/components/ui/text";
import { TimeAgo } from "@/components/ui/time";
import { oneLine } from "@/server/base/visible";
import { FIRING, type Firing } from "./looks";
import { useRefresh } from "./use-refresh";

export function FiringRow({ firing, startsOpen }: { firing: Firing; startsOpen: boolean }): ReactNode {
  const { trigger, cause, sender, status, verdict, createdAt } = firing;
  const summary = (
    <span className="grid min-w-0 grow grid-cols-[minmax(0,1fr)_auto] items-center gap-x-3 gap-y-0.5 sm:grid-cols-[10rem_minmax(0,1fr)_auto_6rem]">
      <span className="truncate font-medium">{trigger}</span>
      <span className="truncate text-muted max-sm:order-2">{oneLine(sender ? `${cause}, by ${sender}` : cause)}</span>
      <span className="text-right text-xs text-muted max-sm:order-3">
        <TimeAgo at={createdAt} />
      </span>
      <span className="flex justify-end max-sm:order-1">
        <StatusText {...(verdict ? VERDICT[verdict] : FIRING[status])} />
      </span>
    </span>
  );
  return (
    <li>
      <Disclosure summary={summary} startsOpen={startsOpen}>
        <FiringDetail firing={firing} />
        <Disclosure summary={firing.kind === "hand" ? "Values" : "Event"}>
          <FiringEvent id={firing.id} />
        </Disclosure>
      </Disclosure>
    </li>
  );
}

function FiringDetail({ firing: { id, status, detail, runId, url } }: { firing: Firing }): ReactNode {
  const [trpc, onSettled] = [useTRPC(), useRefresh()];
  const retry = useMutation(trpc.firings.retry.mutationOptions({ onSettled }));
  const dismiss = useMutation(trpc.firings.dismiss.mutationOptions({ onSettled }));
  const error = retry.error ?? dismiss.error;
  return (
    <div className="grid grid-cols-1 gap-2 px-3 py-2 text-sm">
      {detail && <Prose text={detail} />}
      <div className="flex flex-wrap items-center gap-2">
        <span className="min-w-0 grow text-muted max-sm:basis-full">
          <Code text={id} className="mr-2" /> {url && <ForgeLink url={url} />}
        </span>
        {runId && <ButtonLink href={`/runs/${runId}`}>Open run</ButtonLink>}
        <ForRole needs="author">
          {(status === "failed" || status === "dismissed") && (
            <Button busy={retry.isPending} onClick={() => retry.mutate({ id })}>
              Retry
            </Button>
          )}
          {status === "failed" && (
            <Button busy={dismiss.isPending} onClick={() => dismiss.mutate({ id })}>
              Dismiss
            </Button>
          )}
        </ForRole>
      </div>
      {error && <Notice tone="bad">{explain(error)}</Notice>}
    </div>
  );
}

function FiringEvent({ id }: { id: string }): ReactNode {
  const firing = useQuery(useTRPC().firings.get.queryOptions({ id }));
  return (
    <Loaded query={firing} what="the event" rows={1}>
      {({ event }) => <Json value={event} />}
    </Loaded>
  );
}
