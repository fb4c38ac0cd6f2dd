import { z } from "zod";
import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import { riskSchema, type McpServer } from "@/server/contract/tools";
import type { Database } from "@/server/database/connect";
import { addressOf, classTool, knownTools, serverIdOf, type KnownTool } from "@/server/gateway/mcp/classes";
import { discover } from "@/server/gateway/mcp/discover";
import { registeredDeclarations } from "@/server/gateway/outside/registered";
import { openVault } from "@/server/secrets/vault";
import { id } from "../inputs";
import { projectProcedure, router } from "../trpc";
import { onlyPaging, sliceOf } from "../whole-lists";

export interface McpServerView {
  /** Two declarations with one name and different `mcp` blocks are two servers. */
  id: string;
  name: string;
  address: string;
  /** Otherwise a contract declared it, or it was registered in this form earlier. */
  registered: boolean;
  tools: KnownTool[];
}

export const mcpRouter = router({
  list: projectProcedure
    .meta({ needs: "viewer", summary: "Lists a project's MCP servers and their tools." })
    .input(onlyPaging)
    .query(async ({ ctx: { journal, projectId }, input }) => {
      const servers = new Map<string, McpServerView>();
      for (const server of await registeredServers(journal.database, projectId)) {
        servers.set(serverIdOf(server), viewOf(server, []));
      }
      for (const tool of await knownTools(journal.database, projectId)) {
        const { serverId, server: name, address } = tool;
        const view = servers.get(serverId) ?? { id: serverId, name, address, registered: false, tools: [] };
        servers.set(serverId, view);
        view.tools.push(tool);
      }
      return sliceOf([...servers.values()], input, (server) => `${server.name} ${server.id}`);
    }),

  class: projectProcedure
    .meta({ needs: "lead", summary: "Gives an MCP tool its risk class and accepts its definition." })
    .input(z.object({ id, risk: riskSchema, digest: id }))
    .mutation(async ({ ctx: { journal, caller, projectId }, input }) => {
      return classTool(journal.database, projectId, { ...input, by: caller.actor });
    }),

  discover: projectProcedure
    .meta({ needs: "lead", summary: "Asks a registered MCP server for its tools." })
    .input(z.object({ server: id }))
    .mutation(async ({ ctx, input, signal }) => {
      const { settings, caller, projectId } = ctx;
      const { database } = ctx.journal;
      const server = (await registeredServers(database, projectId)).find(({ name }) => name === input.server);
      if (!server) {
        const advice = '"belay mcp" lists them, and "belay tools add FILE" registers one.';
        throw new BelayError("not_found", `No MCP server "${oneLine(input.server)}" is registered. ${advice}`);
      }
      const vault = await openVault(settings, database, { projectId, author: caller.actor });
      const discovery = { settings, database, vault, projectId, signal: signal ?? new AbortController().signal };
      return viewOf(server, await discover(server, discovery));
    }),
});

function viewOf(server: McpServer, tools: KnownTool[]): McpServerView {
  return { id: serverIdOf(server), name: server.name, address: addressOf(server.transport), registered: true, tools };
}

async function registeredServers(database: Database, projectId: string): Promise<McpServer[]> {
  return (await registeredDeclarations(database, projectId)).filter((each) => each.kind === "mcp");
}
