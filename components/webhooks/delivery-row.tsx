import { useMutation, useQuery } from "@tanstack/react-query";
import { CircleCheck, CircleQuestionMark, CircleX } from "lucide-react";
import type { ReactNode } from "react";
import { POLL_MS, useTRPC } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import { StatusText } from "@/components/ui/badge";
import { Button, ButtonLink } from "@/components/ui/button";
import { Disclosure } from "@/components/ui/disclosure";
import { Item } from "@/components/ui/item";
import { Notice } from "@/components/ui/notice";
import { Loaded } from "@/components/ui/states";
import { Code, Json, Prose } from "@/components/ui/text";
import { TimeAgo } from "@/components/ui/time";
import { DELIVERY, type Delivery } from "./looks";
import { useRefresh } from "./use-refresh";

export function DeliveryRow({ delivery, to }: { delivery: Delivery; to: string | undefined }): ReactNode {
  const { id, type, status, attempts, createdAt } = delivery;
  const summary = (
    <span className="grid min-w-0 grow grid-cols-[minmax(0,1fr)_auto] items-center gap-x-3 gap-y-0.5 sm:grid-cols-[10rem_minmax(0,1fr)_auto_5.5rem]">
      <Code text={type} />
      <span className="truncate text-muted max-sm:order-2">{to}</span>
      <span className="text-right text-xs text-muted max-sm:order-3">
        {attempts > 1 && `${attempts} attempts, `}
        <TimeAgo at={createdAt} />
      </span>
      <span className="flex justify-end max-sm:order-1">
        <StatusText {...DELIVERY[status]} />
      </span>
    </span>
  );
  return (
    <li>
      <Disclosure summary={summary}>
        <DeliveryDetail id={id} />
      </Disclosure>
    </li>
  );
}

function DeliveryDetail({ id }: { id: string }): ReactNode {
  const trpc = useTRPC();
  const delivery = useQuery(trpc.deliveries.get.queryOptions({ id }, { refetchInterval: POLL_MS }));
  const redeliver = useMutation(trpc.deliveries.redeliver.mutationOptions({ onSettled: useRefresh() }));
  return (
    <Loaded query={delivery} what="the delivery" rows={1}>
      {({ runId, status, nextAttemptAt, log, message }) => (
        <>
          <div className="flex flex-wrap items-center gap-2 px-3 py-2 text-sm">
            <span className="min-w-0 grow text-muted max-sm:basis-full">
              <Code text={id} />
              {nextAttemptAt && (
                <>
                  , next attempt <TimeAgo at={nextAttemptAt} ahead />
                </>
              )}
            </span>
            {runId && <ButtonLink href={`/runs/${runId}`}>Open run</ButtonLink>}
            <Button busy={redeliver.isPending} disabled={status === "sending"} onClick={() => redeliver.mutate({ id })}>
              {status === "pending" ? "Send now" : "Redeliver"}
            </Button>
          </div>
          {redeliver.error && (
            <div className="p-3">
              <Notice tone="bad">{explain(redeliver.error)}</Notice>
            </div>
          )}
          {log.map((attempt, index) => (
            <AttemptItem key={attempt.number} attempt={attempt} isUnderWay={index === 0 && status === "sending"} />
          ))}
          <Disclosure summary="Message">
            <Json value={message} />
          </Disclosure>
        </>
      )}
    </Loaded>
  );
}

function AttemptItem({
  attempt,
  isUnderWay,
}: {
  attempt: NonNullable<Delivery["lastAttempt"]>;
  isUnderWay: boolean;
}): ReactNode {
  const { number, startedAt, durationMs, ok, code, detail } = attempt;
  const icon =
    ok === null ? (
      <CircleQuestionMark className="text-muted" />
    ) : ok ? (
      <CircleCheck className="text-good" />
    ) : (
      <CircleX className="text-bad" />
    );
  const open = isUnderWay ? "under way" : "its worker died, so it may have arrived";
  const ended = `${ok ? "delivered" : "failed"}${code === null ? "" : ` with ${code}`} in ${durationMs} ms`;
  return (
    <Item icon={icon}>
      Attempt {number}: {ok === null ? open : ended}{" "}
      <span className="text-xs text-muted">
        <TimeAgo at={startedAt} />
      </span>
      {detail && <Prose text={detail} className="font-mono text-xs text-muted" />}
    </Item>
  );
}
