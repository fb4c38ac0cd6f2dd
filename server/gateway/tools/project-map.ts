import { z } from "zod";
import { lookAt } from "@/server/knowledge/map/look";
import { repositoryAt, sightOf } from "@/server/knowledge/sight";
import { defineTool, type Tool } from "../tool";

export const projectMapTool: Tool = defineTool({
  name: "project_map",
  description:
    "Open the project map: a folder's files with their symbols, a file's outline with line numbers, or where a symbol is defined.",
  risk: "read",
  target: "path",
  input: z.strictObject({
    path: z.string().default(".").describe("A folder or a file."),
    symbol: z
      .string()
      .trim()
      .min(1)
      .max(200)
      .refine((name) => !/\p{Cc}/u.test(name), "must be one line")
      .optional()
      .describe("The exact name to find under the path."),
  }),
  async run({ path, symbol }, { store, recorder: { run } }) {
    const found = await lookAt(await repositoryAt(store, run.tree, sightOf(run)), path, symbol);
    return found.ok ? { ok: true, output: found.output } : found;
  },
});
