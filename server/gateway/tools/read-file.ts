import { z } from "zod";
import { readFile } from "@/server/workspace/files/read";
import { defineTool, type Tool } from "../tool";

export const readFileTool: Tool = defineTool({
  name: "read_file",
  description: "Read a text file of the workspace. A long file comes in parts.",
  risk: "read",
  target: "path",
  input: z.strictObject({
    path: z.string().min(1).describe("Relative to the workspace."),
    offset: z.int().min(0).optional().describe("The first line to read, from 1."),
    limit: z.int().min(1).optional().describe("The most lines to read."),
  }),
  run: (args, { workspace }) => readFile(workspace.folder, { ...args, offset: args.offset || undefined }),
});
