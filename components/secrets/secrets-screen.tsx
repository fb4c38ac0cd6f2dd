"use client";

import { useQuery, useQueryClient } from "@tanstack/react-query";
import { KeyRound, Plus, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { ForRole } from "@/components/access/for-role";
import { useTRPC, useTRPCClient } from "@/components/api/client";
import type { Outputs } from "@/components/api/outputs";
import { Button } from "@/components/ui/button";
import { Confirm } from "@/components/ui/confirm";
import { Notice } from "@/components/ui/notice";
import { Facts, PageHeader } from "@/components/ui/page";
import { SavedBy } from "@/components/ui/saved-by";
import { Empty, Loaded } from "@/components/ui/states";
import { Code } from "@/components/ui/text";
import { visible } from "@/server/base/visible";
import { isTokenSecret } from "@/server/project/forges";
import { MissingSecrets } from "./missing-secrets";
import { SecretDialog } from "./secret-dialog";

export function SecretsScreen(): ReactNode {
  const trpc = useTRPC();
  const secrets = useQuery(trpc.secrets.list.queryOptions());
  const tools = useQuery(trpc.tools.list.queryOptions()).data?.items ?? [];
  const usersOf = (name: string): string[] =>
    tools.filter((tool) => tool.secrets.includes(name)).map((tool) => tool.name);
  return (
    <div className="max-w-4xl">
      <PageHeader title="Secrets" lead="Values that Belay adds to requests, and that no agent ever has.">
        <ForRole needs="lead">
          <SecretDialog
            title="Add a secret"
            trigger={
              <Button variant="primary" icon={<Plus />}>
                Add secret
              </Button>
            }
          />
        </ForRole>
      </PageHeader>
      <Loaded query={secrets} what="the secrets" rows={3}>
        {({ items }) => (
          <div className="grid grid-cols-1 gap-4">
            <MissingSecrets tools={tools} stored={items} />
            {items.length === 0 ? (
              <Empty icon={KeyRound} title="No secrets yet">
                Add one, then write <Code text="${secrets.NAME}" /> in a header or URL of a tool or a check.
              </Empty>
            ) : (
              <ul aria-label="Secrets" className="panel divide-y">
                {items.map((secret) => (
                  <SecretRow key={secret.name} secret={secret} users={usersOf(secret.name)} />
                ))}
              </ul>
            )}
          </div>
        )}
      </Loaded>
    </div>
  );
}

function SecretRow({
  secret,
  users,
}: {
  secret: Outputs["secrets"]["list"]["items"][number];
  users: string[];
}): ReactNode {
  const [trpc, client, cache] = [useTRPC(), useTRPCClient(), useQueryClient()];
  const { name, hosts, savedBy, savedAt, problem } = secret;
  const purpose = isTokenSecret(name)
    ? "Only its forge connection sends it."
    : "It only checks the signatures of callbacks.";
  const remove = (): Promise<unknown> =>
    client.secrets.remove.mutate({ name }).finally(() => cache.invalidateQueries(trpc.secrets.pathFilter()));
  return (
    <li className="grid grid-cols-1 gap-2 px-4 py-3">
      <div className="flex items-center gap-1">
        <h2 className="min-w-0 grow font-mono text-sm font-semibold">{name}</h2>
        <ForRole needs="lead">
          <SecretDialog
            trigger={<Button aria-label={`Replace ${name}`}>Replace</Button>}
            title={`Replace ${name}`}
            name={name}
            hosts={hosts}
          />
          <Confirm
            trigger={<Button variant="quiet" aria-label={`Remove ${name}`} icon={<Trash2 />} />}
            title={`Remove ${name}?`}
            lead={`Requests that need it fail from now on, also in runs that are under way.${users.length > 0 ? ` It is used by ${users.join(", ")}.` : ""}`}
            action="Remove"
            onConfirm={remove}
          />
        </ForRole>
      </div>
      <Facts
        rows={{
          Hosts: hosts.length > 0 ? <Code text={hosts.join(", ")} /> : `None. ${purpose}`,
          "Used by": users.length > 0 ? <Code text={users.join(", ")} /> : null,
          "Set by": <SavedBy name={savedBy.name} at={savedAt} />,
        }}
      />
      {problem && <Notice tone="bad">{visible(problem)}</Notice>}
    </li>
  );
}
