import { useMutation } from "@tanstack/react-query";
import { CircleCheck, CircleX, Trash2, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { ForRole } from "@/components/access/for-role";
import { useTRPCClient } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import { Button } from "@/components/ui/button";
import { Confirm } from "@/components/ui/confirm";
import { Item } from "@/components/ui/item";
import { Notice } from "@/components/ui/notice";
import { Facts } from "@/components/ui/page";
import { Code } from "@/components/ui/text";
import { TimeAgo } from "@/components/ui/time";
import type { ForgeView } from "@/server/api/routers/forges";
import { visible } from "@/server/base/visible";
import { FORGE_TITLES } from "@/server/project/forges";
import { ForgeDialog } from "./forge-dialog";
import { useRefresh } from "./use-refresh";
import { WebhookDialog } from "./webhook-dialog";

const ICONS = {
  ok: <CircleCheck aria-label="Works" className="text-good" />,
  warning: <TriangleAlert aria-label="Warning" className="text-warn" />,
  failed: <CircleX aria-label="Failed" className="text-bad" />,
};

export function ForgeRow({ forge }: { forge: ForgeView }): ReactNode {
  const [client, refresh] = [useTRPCClient(), useRefresh()];
  const { name, kind, url, login, targets, defaultBranch, merge, registeredUrl, limitedUntil } = forge;
  const test = useMutation({ mutationFn: () => client.forges.test.mutate({ name }), onSettled: refresh });
  return (
    <li className="grid grid-cols-1 gap-3 px-4 py-3">
      <div className="flex flex-wrap items-center gap-x-1 gap-y-2">
        <div className="flex min-w-0 grow basis-full items-baseline gap-2 sm:basis-40">
          <h2 className="min-w-0 font-mono text-sm font-semibold">{name}</h2>
          <span className="text-sm text-muted">{FORGE_TITLES[kind]}</span>
        </div>
        <ForRole needs="lead">
          <Button aria-label={`Test ${name}`} busy={test.isPending} onClick={() => test.mutate()}>
            Test
          </Button>
          <WebhookDialog forge={forge} trigger={<Button aria-label={`Webhook of ${name}`}>Webhook</Button>} />
          <ForgeDialog forge={forge} trigger={<Button aria-label={`Edit ${name}`}>Edit</Button>} />
          <Confirm
            trigger={<Button variant="quiet" aria-label={`Remove ${name}`} icon={<Trash2 />} />}
            title={`Remove ${name}?`}
            lead="Its token is deleted, and its triggers and deliveries stop. Belay deletes the webhook that it registered, if the forge still answers."
            action="Remove"
            onConfirm={() => client.forges.remove.mutate({ name }).finally(refresh)}
          />
        </ForRole>
      </div>
      <Facts
        rows={{
          Repository: (
            <a href={url} rel="noreferrer" className="link">
              {url}
            </a>
          ),
          "Acts as": <Code text={login} />,
          Targets: <Code text={targets.join(", ") || defaultBranch} />,
          Merges: merge ? "Belay merges what is accepted." : "Only people merge.",
          Webhook: registeredUrl ? <Code text={registeredUrl} /> : "Not registered by Belay.",
        }}
      />
      {limitedUntil && (
        <Notice tone="warn">
          {FORGE_TITLES[kind]}’s rate limit is reached. Belay asks again <TimeAgo at={limitedUntil} ahead />.
        </Notice>
      )}
      {test.error && <Notice tone="bad">{explain(test.error)}</Notice>}
      <output aria-label={`Test of ${name}`} className="block rounded-lg border bg-sunken empty:hidden">
        {test.data?.findings.map(({ status, text }) => (
          <Item key={text} icon={ICONS[status]}>
            {visible(text)}
          </Item>
        ))}
      </output>
    </li>
  );
}
