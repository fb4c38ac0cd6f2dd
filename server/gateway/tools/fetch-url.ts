import { z } from "zod";
import { defineTool, type Tool } from "../tool";

export const fetchUrlTool: Tool = defineTool({
  name: "fetch_url",
  description: "UNBUILT",
  risk: "read",
  target: "web",
  input: z.strictObject({}),
  run: async () => ({ ok: false, error: "UNBUILT" }),
});
