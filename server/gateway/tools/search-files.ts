import { z } from "zod";
import { searchFiles } from "@/server/workspace/files/search";
import { defineTool, type Tool } from "../tool";

export const searchFilesTool: Tool = defineTool({
  name: "search_files",
  description: "Find the lines that match a regular expression. Ignored and binary files are skipped.",
  risk: "read",
  target: "path",
  input: z.strictObject({
    pattern: z.string().min(1),
    path: z.string().default(".").describe("A folder or file to search in."),
  }),
  run: (args, { workspace }) => searchFiles(workspace.folder, args),
});
