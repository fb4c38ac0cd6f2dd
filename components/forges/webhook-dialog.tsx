import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTRPCClient } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { Field } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import type { ForgeView } from "@/server/api/routers/forges";
import { FORGE_TITLES } from "@/server/project/forges";
import { useRefresh } from "./use-refresh";

export function WebhookDialog({ forge, trigger }: { forge: ForgeView; trigger: ReactNode }): ReactNode {
  const lead = `${FORGE_TITLES[forge.kind]} tells Belay of labels, comments, failed builds and merges through a signed webhook.`;
  return (
    <Dialog trigger={trigger} title={`Webhook of ${forge.name}`} lead={lead} wide>
      <WebhookForm forge={forge} />
    </Dialog>
  );
}

function WebhookForm({ forge: { name, registeredUrl } }: { forge: ForgeView }): ReactNode {
  const [client, refresh] = [useTRPCClient(), useRefresh()];
  const ask = useMutation({
    mutationFn: (wish: { register?: boolean; rotate?: boolean }) => client.forges.webhook.mutate({ name, ...wish }),
    onSettled: refresh,
    gcTime: 0,
  });
  const { data: hook, variables: wish, isPending } = ask;
  const isDone = hook?.isRegistered && (wish?.register || wish?.rotate);
  return (
    <div className="grid grid-cols-1 gap-4">
      {isDone && <Notice tone="good">The forge sends its events to {hook.url}.</Notice>}
      {hook && !isDone && (
        <>
          <Field label="Address" readOnly value={hook.url} onFocus={({ target }) => target.select()} />
          <Field
            label="Secret"
            hint="Send JSON, and choose the events for pushes, issues, comments, pull requests, reviews and builds."
            readOnly
            value={hook.secret}
            onFocus={({ target }) => target.select()}
          />
        </>
      )}
      {ask.error && <Notice tone="bad">{explain(ask.error)}</Notice>}
      <div className="flex flex-wrap gap-2">
        <Button variant="primary" busy={isPending && wish?.register} onClick={() => ask.mutate({ register: true })}>
          {registeredUrl ? "Register again" : "Register it for me"}
        </Button>
        <Button onClick={() => ask.mutate({})}>Show address and secret</Button>
        <Button busy={isPending && wish?.rotate} onClick={() => ask.mutate({ rotate: true })}>
          New secret
        </Button>
      </div>
      <DialogActions close="Done">{null}</DialogActions>
    </div>
  );
}
