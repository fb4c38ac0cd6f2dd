import type { RuledCall } from "./call";
import { fitsWildcards } from "./commands";

/** An MCP server's name stands for its tools. No glob catches `finish`, so that a broad rule cannot keep a run from ending. */
export function fitsTool(tool: string, pattern: string): boolean {
  return tool === "finish" ? pattern === tool : fitsWildcards(tool, pattern) || tool.startsWith(`${pattern}__`);
}

/** An MCP tool whose name was rewritten for the model also answers to the server's own name for it. */
export function isCallOf({ tool, outside }: RuledCall, pattern: string): boolean {
  const isOwnName = outside?.remoteName !== undefined && fitsTool(`${outside.source}__${outside.remoteName}`, pattern);
  return isOwnName || fitsTool(tool, pattern);
}
