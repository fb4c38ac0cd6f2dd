import { useMutation, useQueryClient } from "@tanstack/react-query";
import { Radar } from "lucide-react";
import type { ReactNode } from "react";
import { ForRole } from "@/components/access/for-role";
import { useTRPC } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import { Button } from "@/components/ui/button";
import { FirstFew } from "@/components/ui/first-few";
import { Notice } from "@/components/ui/notice";
import { counted } from "@/server/receipt/figures";
import { McpToolRow } from "./mcp-tool";
import type { McpServer } from "./shapes";

/** The rows of a server's card. Its tools that need a look are at the top of the page. */
export function ServerTools({ server: { name, registered, tools } }: { server: McpServer }): ReactNode {
  const [trpc, cache] = [useTRPC(), useQueryClient()];
  const discover = useMutation(
    trpc.mcp.discover.mutationOptions({ onSuccess: () => cache.invalidateQueries(trpc.mcp.pathFilter()) }),
  );
  const classed = tools.filter(({ review }) => review === null);
  const known =
    tools.length === 0
      ? "No tool has been seen yet."
      : `${classed.length} of ${counted(tools.length, "tool")} classed.`;
  return (
    <>
      <div className="grid grid-cols-1 gap-2 bg-sunken px-3 py-2">
        <div className="flex items-center justify-between gap-3">
          <output className="text-sm text-muted">
            {discover.isPending ? "Asking the server…" : known}
            {discover.data && ` It has just offered ${discover.data.tools.length}.`}
          </output>
          {registered && (
            <ForRole needs="lead">
              <Button icon={<Radar />} busy={discover.isPending} onClick={() => discover.mutate({ server: name })}>
                Discover
              </Button>
            </ForRole>
          )}
        </div>
        {discover.error && <Notice tone="bad">{explain(discover.error)}</Notice>}
      </div>
      <FirstFew items={classed} noun="tool">
        {(tool) => <McpToolRow key={tool.id} tool={tool} />}
      </FirstFew>
    </>
  );
}
