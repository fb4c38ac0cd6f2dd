import { z } from "zod";
import { AGENT_TOOL, type Args } from "@/server/contract/tools";
import { defineTool, type Tool } from "../tool";

const READING = ["read", "search", "think"];
const WRITING = ["edit", "delete", "move"];

const input = z.strictObject({
  kind: z.string(),
  title: z.string(),
  path: z.string().min(1).optional(),
  input: z.unknown().optional(),
});

/**
 * Stands for a tool of the agent's own that is like no built-in one. What Belay cannot read could be a command that a
 * rule holds, so it counts as external.
 */
export function agentTool({ kind, path }: Args): Tool {
  return defineTool({
    name: AGENT_TOOL,
    description: "A tool of the agent's own.",
    risk: READING.includes(String(kind)) ? "read" : WRITING.includes(String(kind)) ? "reversible" : "external",
    target: path === undefined ? "sandbox" : "path",
    input,
    run: async () => ({ ok: false, error: "Only the agent can make this call." }),
  });
}
