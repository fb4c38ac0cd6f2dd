import { useMutation, useQuery } from "@tanstack/react-query";
import { CirclePause, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { useTRPC, useTRPCClient } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Confirm } from "@/components/ui/confirm";
import { Notice } from "@/components/ui/notice";
import { Facts } from "@/components/ui/page";
import { SavedBy } from "@/components/ui/saved-by";
import { Code } from "@/components/ui/text";
import { TimeAgo } from "@/components/ui/time";
import { WEBHOOK_EVENTS } from "@/server/run/webhook-events";
import { EndpointDialog } from "./endpoint-dialog";
import { KINDS, type Endpoint } from "./looks";
import { RotateDialog } from "./rotate-dialog";
import { useRefresh } from "./use-refresh";

export function EndpointRow({ endpoint }: { endpoint: Endpoint }): ReactNode {
  const [trpc, client, onSettled] = [useTRPC(), useTRPCClient(), useRefresh()];
  const { id, kind, name, address, events, projectId, enabled, disabledBecause, oldSecretUntil, failed } = endpoint;
  const project = useQuery(trpc.projects.list.queryOptions()).data?.items.find((each) => each.id === projectId);
  const ping = useMutation(trpc.webhooks.ping.mutationOptions({ onSettled }));
  const update = useMutation(trpc.webhooks.update.mutationOptions({ onSettled }));
  const resend = useMutation(trpc.webhooks.redeliverFailed.mutationOptions({ onSettled }));
  const error = ping.error ?? update.error ?? resend.error;
  const tested = ping.data?.lastAttempt;
  const { icon: Icon, label } = KINDS[kind];
  const sendAgain = (
    <Button busy={resend.isPending} disabled={!enabled} onClick={() => resend.mutate({ id })}>
      Send again
    </Button>
  );
  return (
    <li aria-label={name} className="grid grid-cols-1 gap-3 px-4 py-3">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-2">
        <div className="flex min-w-0 grow basis-48 items-center gap-2">
          <Icon className="text-muted" />
          <h2 className="min-w-0 text-sm font-semibold">{name}</h2>
          {!enabled && <Badge label="Off" tone="warn" icon={CirclePause} />}
        </div>
        <div className="flex flex-wrap gap-1">
          <Button busy={ping.isPending} onClick={() => ping.mutate({ id })}>
            Test
          </Button>
          <EndpointDialog trigger={<Button>Edit</Button>} endpoint={endpoint} />
          {kind === "webhook" && <RotateDialog endpoint={endpoint} />}
          <Button busy={update.isPending} onClick={() => update.mutate({ id, enabled: !enabled })}>
            {enabled ? "Turn off" : "Turn on"}
          </Button>
          <Confirm
            trigger={<Button variant="quiet" aria-label={`Remove ${name}`} icon={<Trash2 />} />}
            title={`Remove ${name}?`}
            lead="Its log goes with it, and what still waits is not sent."
            action="Remove"
            onConfirm={() => client.webhooks.remove.mutate({ id }).finally(onSettled)}
          />
        </div>
      </div>
      <Facts
        rows={{
          [label]: <Code text={address} />,
          Events: events.length === WEBHOOK_EVENTS.length ? "All" : <Code text={events.join(", ")} />,
          Project: projectId === null ? "All" : (project?.name ?? projectId),
          Waiting: endpoint.waiting || null,
          "Old secret": oldSecretUntil && (
            <>
              Stops signing <TimeAgo at={oldSecretUntil} ahead />
            </>
          ),
          "Added by": <SavedBy name={endpoint.createdBy} at={endpoint.createdAt} />,
        }}
      />
      {disabledBecause && <Notice tone="warn">{disabledBecause} Nothing is queued for it while it is off.</Notice>}
      {failed > 0 && (
        <Notice tone="warn" action={sendAgain}>
          Belay gave up on {failed === 1 ? "1 delivery" : `${failed} deliveries`}.
        </Notice>
      )}
      {tested && (
        <Notice tone={tested.ok ? "good" : "bad"}>
          {tested.ok ? "The test was delivered." : "The test was not delivered."}
          {tested.code !== null && ` The answer was ${tested.code}.`}
          {!tested.ok && ` ${tested.detail ?? ""}`}
        </Notice>
      )}
      {error && <Notice tone="bad">{explain(error)}</Notice>}
    </li>
  );
}
