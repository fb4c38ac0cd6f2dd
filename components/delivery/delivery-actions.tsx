import { useMutation, useQueryClient } from "@tanstack/react-query";
import { Download, RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import { useCan } from "@/components/access/use-can";
import { useTRPC, useTRPCClient } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import { Button } from "@/components/ui/button";
import { Confirm } from "@/components/ui/confirm";
import { Notice } from "@/components/ui/notice";
import { bytesOf, saveFile } from "@/components/ui/save-file";
import type { RunDeliveryView } from "@/server/api/routers/delivery";
import { UNDER_WAY } from "@/server/run/delivery";

export function DeliveryActions({ delivery }: { delivery: RunDeliveryView }): ReactNode {
  const { id, state, hasPatch, history } = delivery;
  const [trpc, client, queries] = [useTRPC(), useTRPCClient(), useQueryClient()];
  const mayAct = useCan("reviewer") && UNDER_WAY.includes(state) && history.length > 0;
  const refresh = (): Promise<void> => queries.invalidateQueries(trpc.delivery.pathFilter());
  const retry = useMutation(trpc.delivery.retry.mutationOptions({ onSettled: refresh }));
  const download = useMutation({
    async mutationFn() {
      const { name, base64 } = await client.delivery.patch.query({ id });
      saveFile(name, bytesOf(base64));
    },
  });
  const error = retry.error ?? download.error;
  return (
    <>
      <div className="flex flex-wrap gap-2 empty:hidden max-sm:w-full max-sm:*:flex-1">
        {hasPatch && (
          <Button icon={<Download />} busy={download.isPending} onClick={() => download.mutate()}>
            Save the patch
          </Button>
        )}
        {mayAct && <Abandon delivery={delivery} onDone={refresh} />}
        {mayAct && (state === "needs_person" || state === "open") && (
          <Button
            variant={state === "needs_person" ? "primary" : "plain"}
            icon={<RotateCw />}
            busy={retry.isPending}
            onClick={() => retry.mutate({ id })}
          >
            {state === "needs_person" ? "Retry" : "Look now"}
          </Button>
        )}
      </div>
      {error && (
        <div className="w-full">
          <Notice tone="bad">{explain(error)}</Notice>
        </div>
      )}
    </>
  );
}

export function Abandon({
  delivery: { id, url },
  onDone,
}: {
  delivery: RunDeliveryView;
  onDone(): unknown;
}): ReactNode {
  const client = useTRPCClient();
  return (
    <Confirm
      trigger={<Button data-key="d">Abandon…</Button>}
      title="Abandon this delivery?"
      lead={`${url ? "Belay closes its pull request." : "Nothing more is sent."} The run and its review stay as they are.`}
      action="Abandon"
      onConfirm={() => client.delivery.abandon.mutate({ id }).then(onDone)}
    />
  );
}
