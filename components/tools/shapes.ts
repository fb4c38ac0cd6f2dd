import type { Outputs } from "@/components/api/outputs";

export type RegisteredTool = Outputs["tools"]["list"]["items"][number];
export type BuiltInTool = Outputs["tools"]["list"]["builtIn"][number];
export type McpServer = Outputs["mcp"]["list"]["items"][number];
export type McpTool = McpServer["tools"][number];
