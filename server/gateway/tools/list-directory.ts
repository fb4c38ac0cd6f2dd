import { z } from "zod";
import { listDirectory } from "@/server/workspace/files/list";
import { defineTool, type Tool } from "../tool";

export const listDirectoryTool: Tool = defineTool({
  name: "list_directory",
  description: "List the files and folders in one folder of the workspace.",
  risk: "read",
  target: "path",
  input: z.strictObject({ path: z.string().default(".").describe('Relative to the workspace; "." is its root.') }),
  run: (args, { workspace }) => listDirectory(workspace.folder, args),
});
