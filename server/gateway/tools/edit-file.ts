import { z } from "zod";
import { editFile } from "@/server/workspace/files/edit";
import { defineTool, type Tool } from "../tool";

const unixLines = (text: string): string => text.replaceAll("\r\n", "\n");

export const editFileTool: Tool = defineTool({
  name: "edit_file",
  description: "Replace exact text in a file. `old` must match once, unless `all` is set.",
  risk: "reversible",
  target: "path",
  input: z.strictObject({
    path: z.string().min(1).describe("Relative to the workspace."),
    old: z.string().describe("The text to replace, with enough around it to be unique."),
    new: z.string().describe("The text to put in its place."),
    all: z.boolean().optional().describe("Replace every match."),
  }),
  preview: (args, current) => unixLines(current).split(unixLines(args.old)).join(unixLines(args.new)),
  run: (args, { workspace }) => editFile(workspace.folder, args),
});
