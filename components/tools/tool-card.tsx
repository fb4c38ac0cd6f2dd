import { useQueryClient } from "@tanstack/react-query";
import { Trash2, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { ForRole } from "@/components/access/for-role";
import { useTRPC, useTRPCClient } from "@/components/api/client";
import { RISK } from "@/components/policy/looks";
import { Badge, StatusText } from "@/components/ui/badge";
import { Button, ButtonLink } from "@/components/ui/button";
import { Confirm } from "@/components/ui/confirm";
import { Facts } from "@/components/ui/page";
import { SavedBy } from "@/components/ui/saved-by";
import { Code, Prose } from "@/components/ui/text";
import type { Behaviour } from "@/server/contract/tools";
import type { RegisteredTool } from "./shapes";

interface Props {
  tool: RegisteredTool;
  isMissing(secret: string): boolean;
  children?: ReactNode;
}

export function ToolCard({ tool, isMissing, children }: Props): ReactNode {
  const [trpc, client, cache] = [useTRPC(), useTRPCClient(), useQueryClient()];
  const { name, risk, action, hosts, secrets, declaration, savedBy, savedAt } = tool;
  const remove = async (): Promise<void> => {
    await client.tools.remove.mutate({ name });
    await Promise.all(
      [trpc.tools.pathFilter(), trpc.mcp.pathFilter()].map((filter) => cache.invalidateQueries(filter)),
    );
  };
  const server = declaration.kind === "mcp" ? declaration : undefined;
  const reach = [...hosts, ...(server?.transport.kind === "stdio" ? server.transport.network : [])];
  const differing = Object.keys(server?.each ?? {});
  const needed = secrets.map((secret) => (
    <span key={secret} className="mr-3 inline-flex items-center gap-1.5">
      <Code text={secret} /> {isMissing(secret) && <StatusText label="Not set" tone="warn" icon={TriangleAlert} />}
    </span>
  ));
  return (
    <article aria-label={name} className="panel divide-y">
      <div className="grid grid-cols-1 gap-2 p-3">
        <div className="flex items-center gap-1">
          <div className="flex min-w-0 grow flex-wrap items-center gap-x-2 gap-y-1">
            <h3 className="font-mono text-sm font-semibold">{name}</h3>
            {risk && <Badge {...RISK[risk]} />}
          </div>
          <ForRole needs="lead">
            <ButtonLink href={`/tools?edit=${name}`} prefetch={false} aria-label={`Edit ${name}`}>
              Edit
            </ButtonLink>
            <Confirm
              trigger={<Button variant="quiet" aria-label={`Remove ${name}`} icon={<Trash2 />} />}
              title={`Remove ${name}?`}
              lead="A contract that names it will not start. Runs that are under way keep it."
              action="Remove"
              onConfirm={remove}
            />
          </ForRole>
        </div>
        {declaration.kind === "http" && <Prose text={declaration.description} className="text-sm text-muted" />}
        <div className="grid grid-cols-1 items-start gap-x-6 gap-y-1.5 md:grid-cols-2">
          <Facts
            rows={{
              [server?.transport.kind === "stdio" ? "Runs" : "Calls"]: <Code text={action} />,
              Hosts: reach.length > 0 ? <Code text={reach.join(", ")} /> : "None",
              Secrets: needed.length > 0 ? needed : null,
              "Saved by": <SavedBy name={savedBy} at={savedAt} />,
            }}
          />
          {risk !== "read" && (
            <Facts
              rows={{
                ...guardsOf(declaration.behaviour),
                Except: differing.length > 0 ? <Code text={differing.join(", ")} /> : null,
              }}
            />
          )}
        </div>
      </div>
      {children}
    </article>
  );
}

function guardsOf({ idempotent, success, confirm, reconcile, dryRun, undo }: Behaviour): Record<string, ReactNode> {
  const none = (words: string): ReactNode => <span className="text-muted">{words}</span>;
  const evidence = [
    success && "a condition on the reply",
    confirm?.url && "a read-back",
    confirm?.callback && "a signed callback",
    reconcile && "a look-up if the reply is lost",
  ].filter(Boolean);
  return {
    Idempotent: idempotent ? "Yes" : none("No"),
    Evidence: evidence.length > 0 ? evidence.join(", ").replace(/^a/, "A") : none("Only the reply"),
    "Dry run": dryRun ? "Yes" : none("No"),
    Undo: undo ? <Code text={undo.tool} /> : none("No"),
  };
}
