import type { HttpTool } from "@/server/contract/tools";
import type { PinnedTool } from "@/server/run/rights";
import type { Supplies, ToolSource } from "./source";

export function httpSource(_tool: HttpTool, _level: PinnedTool["level"], _supplies: Supplies): ToolSource {
  throw new Error("UNBUILT");
}
