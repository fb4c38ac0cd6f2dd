import { z } from "zod";
import { defineTool, type Tool } from "../tool";

const MAX_CHARACTERS = 16_000;

export const delegateTool: Tool = defineTool({
  name: "delegate",
  description:
    "Hand one task to a subagent, and get its summary back. It has your workspace, tools and budget, but does not see this conversation.",
  risk: "reversible",
  target: "subagent",
  input: z.strictObject({ task: z.string().trim().min(1).max(MAX_CHARACTERS) }),
  run: async ({ task }) => ({ ok: true, output: "", events: [{ type: "subagent.started", task }] }),
});
