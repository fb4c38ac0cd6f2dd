import { useMutation } from "@tanstack/react-query";
import { Plug } from "lucide-react";
import type { ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { Facts } from "@/components/ui/page";
import { Code, Json } from "@/components/ui/text";
import { clientSettings } from "@/server/run/remote";
import type { RunState } from "@/server/run/state";

/** Hands an unfinished run to an agent elsewhere. */
export function ConnectAgent({ run: { runId, turn, outside } }: { run: RunState }): ReactNode {
  const connect = useMutation(useTRPC().runs.connect.mutationOptions());
  const url = connect.data && location.origin + connect.data.path;
  const token = connect.data?.token;
  const hasToken = Boolean(outside.isInvited || token);
  return (
    <section aria-label="Remote agent" className="panel divide-y text-sm">
      <div className="flex flex-wrap items-center justify-between gap-3 p-3">
        <p className="grow basis-64">
          <span className="font-medium">
            {turn > 0 ? "A remote agent works on this run." : "This run waits for a remote agent."}
          </span>{" "}
          <span className="text-muted">
            {hasToken ? "A new token ends the one before." : "Its token opens this run over MCP, and nothing else."}
          </span>
        </p>
        <Button
          variant={hasToken ? "plain" : "primary"}
          icon={<Plug />}
          busy={connect.isPending}
          onClick={() => connect.mutate({ runId })}
        >
          {hasToken ? "New token" : "Make a token"}
        </Button>
      </div>
      {connect.error && <Notice tone="bad">{explain(connect.error)}</Notice>}
      {url && token && (
        <>
          <div className="grid gap-2 p-3">
            <Facts
              rows={{
                URL: <Code text={url} className="select-all" />,
                Token: <Code text={token} className="select-all" />,
              }}
            />
            <p className="text-muted">It is shown only now. Most clients take it in their settings like this:</p>
          </div>
          <Json value={clientSettings(url, token)} />
        </>
      )}
    </section>
  );
}
