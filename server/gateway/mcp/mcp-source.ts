import type { McpServer } from "@/server/contract/tools";
import type { PinnedTool } from "@/server/run/rights";
import type { Supplies, ToolSource } from "../outside/source";

export function mcpSource(_server: McpServer, _level: PinnedTool["level"], _supplies: Supplies): ToolSource {
  throw new Error("UNBUILT");
}
