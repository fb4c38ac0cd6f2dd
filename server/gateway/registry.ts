import { z } from "zod";
import { oneLine } from "@/server/base/visible";
import type { ToolDescription } from "@/server/models/model";
import type { ToolCall } from "@/server/run/values";
import type { Tool } from "./tool";
import { editFileTool } from "./tools/edit-file";
import { finishTool } from "./tools/finish";
import { listDirectoryTool } from "./tools/list-directory";
import { readFileTool } from "./tools/read-file";
import { rememberTool } from "./tools/remember";
import { runCommandTool } from "./tools/run-command";
import { searchFilesTool } from "./tools/search-files";
import { writeFileTool } from "./tools/write-file";

const TOOLS: Tool[] = [
  readFileTool,
  writeFileTool,
  editFileTool,
  listDirectoryTool,
  searchFilesTool,
  runCommandTool,
  rememberTool,
  finishTool,
];

export const TOOL_DESCRIPTIONS: ToolDescription[] = TOOLS.map(({ name, description, input }) => {
  const { $schema: _dialect, ...schema } = z.toJSONSchema(input, { io: "input" });
  return { name, description, input: schema };
});

export type Validated = { ok: true; tool: Tool; args: Record<string, unknown> } | { ok: false; error: string };

export function validateCall({ name, args, malformed }: Omit<ToolCall, "id">): Validated {
  if (malformed) return { ok: false, error: "The arguments were cut off or are not valid JSON. Send the call again." };
  const tool = TOOLS.find((each) => each.name === name);
  if (!tool) {
    const known = TOOLS.map((each) => each.name).join(", ");
    return { ok: false, error: `There is no tool "${oneLine(name, 80)}". Use one of: ${known}.` };
  }
  const parsed = tool.input.safeParse(withoutNulls(args));
  if (parsed.success) return { ok: true, tool, args: parsed.data };
  const faults = parsed.error.issues.map(({ path, message }) =>
    path.length > 0 ? `${path.join(".")}: ${message}` : message,
  );
  return { ok: false, error: `Invalid arguments for ${name}. ${faults.join("; ")}.` };
}

/** Models often send null for an optional argument that they mean to leave out. */
function withoutNulls(args: unknown): unknown {
  if (typeof args !== "object" || args === null || Array.isArray(args)) return args;
  return Object.fromEntries(Object.entries(args).filter(([, value]) => value !== null));
}
