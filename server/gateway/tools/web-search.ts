import { z } from "zod";
import { defineTool, type Tool } from "../tool";

export const webSearchTool: Tool = defineTool({
  name: "web_search",
  description: "UNBUILT",
  risk: "read",
  target: "none",
  input: z.strictObject({}),
  run: async () => ({ ok: false, error: "UNBUILT" }),
});
