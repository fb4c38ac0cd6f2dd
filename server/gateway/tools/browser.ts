import { z } from "zod";
import { defineTool, type Tool } from "../tool";

export const browserTool: Tool = defineTool({
  name: "browser",
  description: "UNBUILT",
  risk: "read",
  target: "sandbox",
  input: z.strictObject({}),
  run: async () => ({ ok: false, error: "UNBUILT" }),
});
