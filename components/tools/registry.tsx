import { useQuery } from "@tanstack/react-query";
import { Wrench } from "lucide-react";
import type { ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { MissingSecrets } from "@/components/secrets/missing-secrets";
import { FirstFew } from "@/components/ui/first-few";
import { Section } from "@/components/ui/page";
import { Empty, Loaded } from "@/components/ui/states";
import { Code } from "@/components/ui/text";
import { McpToolRow } from "./mcp-tool";
import { ServerTools } from "./server-tools";
import type { McpServer, RegisteredTool } from "./shapes";
import { ToolCard } from "./tool-card";

export function Registry({ registered }: { registered: RegisteredTool[] }): ReactNode {
  const trpc = useTRPC();
  const servers = useQuery(trpc.mcp.list.queryOptions());
  const stored = useQuery(trpc.secrets.list.queryOptions()).data?.items;
  const isMissing = (name: string): boolean => stored?.every((each) => each.name !== name) ?? false;
  const [http, mcp] = [
    registered.filter(({ kind }) => kind === "http"),
    registered.filter(({ kind }) => kind === "mcp"),
  ];
  return (
    <Loaded query={servers} what="the MCP servers">
      {({ items }) =>
        registered.length + items.length === 0 ? (
          <Empty icon={Wrench} title="No tools are registered">
            Add an HTTP tool or an MCP server. Every contract can then use it by name, and none can loosen its class.
          </Empty>
        ) : (
          <div className="grid grid-cols-1 gap-6">
            {stored && <MissingSecrets tools={registered} stored={stored} />}
            <NeedALook servers={items} />
            <Cards title="HTTP tools">
              {http.map((tool) => (
                <ToolCard key={tool.name} tool={tool} isMissing={isMissing} />
              ))}
            </Cards>
            <Cards title="MCP servers">
              {mcp.map((tool) => (
                <ToolCard key={tool.name} tool={tool} isMissing={isMissing}>
                  {items
                    .filter((server) => server.registered && server.name === tool.name)
                    .map((server) => (
                      <ServerTools key={server.id} server={server} />
                    ))}
                </ToolCard>
              ))}
            </Cards>
            <Cards title="Other MCP servers" note="Declared in a contract, or registered in this form earlier.">
              {items
                .filter((server) => !server.registered)
                .map((server) => (
                  <article key={server.id} aria-label={server.name} className="panel divide-y">
                    <p className="px-3 py-2">
                      <Code text={server.name} className="mr-1 text-sm! font-semibold" />{" "}
                      <Code text={server.address} className="text-muted" />
                    </p>
                    <ServerTools server={server} />
                  </article>
                ))}
            </Cards>
          </div>
        )
      }
    </Loaded>
  );
}

function Cards({ title, note, children }: { title: string; note?: string; children: ReactNode[] }): ReactNode {
  if (children.length === 0) return null;
  return (
    <Section title={title} count={children.length} note={note}>
      <div className="grid grid-cols-1 gap-3">{children}</div>
    </Section>
  );
}

/** Changed tools come first: someone relied on what they were. */
function NeedALook({ servers }: { servers: McpServer[] }): ReactNode {
  const tools = servers.flatMap((server) => server.tools);
  const waiting = ["changed", "new"].flatMap((review) => tools.filter((tool) => tool.review === review));
  if (waiting.length === 0) return null;
  return (
    <Section title="Need a look" count={waiting.length} note="Read what each does, and give it a class.">
      <div className="panel divide-y">
        <FirstFew items={waiting} noun="tool">
          {(tool, index) => <McpToolRow key={tool.id} tool={tool} startsOpen={index === 0} />}
        </FirstFew>
      </div>
    </Section>
  );
}
