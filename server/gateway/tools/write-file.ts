import { z } from "zod";
import { writeFile } from "@/server/workspace/files/write";
import { defineTool, type Tool } from "../tool";

export const writeFileTool: Tool = defineTool({
  name: "write_file",
  description: "Create a file, with its folders, or replace all of an existing file.",
  risk: "reversible",
  target: "path",
  input: z.strictObject({ path: z.string().min(1).describe("Relative to the workspace."), content: z.string() }),
  preview: ({ content }) => content,
  run: (args, { workspace }) => writeFile(workspace.folder, args),
});
