import { z } from "zod";
import { oneLine } from "@/server/base/visible";
import type { ToolCall } from "@/server/run/values";
import type { ToolDescription } from "./model";

const MAX_FAULTS = 10;

/** The tools of a model that works for Belay itself, outside the gateway: each one's arguments, described. */
export type ToolTable = Record<string, z.ZodType>;
export type CallOf<Table extends ToolTable> = {
  [Name in keyof Table]: { tool: Name; args: z.infer<Table[Name]> };
}[keyof Table];

export function describeTools(table: ToolTable): ToolDescription[] {
  return Object.entries(table).map(([name, schema]) => {
    const { $schema: _dialect, description = "", ...input } = z.toJSONSchema(schema, { io: "input" });
    return { name, description, input };
  });
}

/** The call, or what to tell the model about it. */
export function parseCallOf<Table extends ToolTable>(
  table: Table,
  { name: tool, args, malformed }: ToolCall,
): CallOf<Table> | string {
  if (malformed) return "The arguments were cut off or are not valid JSON. Send the call again.";
  const schema = Object.hasOwn(table, tool) ? table[tool] : undefined;
  if (!schema) return `There is no tool "${oneLine(tool, 80)}". Use one of: ${Object.keys(table).join(", ")}.`;
  // Models often send null for an optional argument that they mean to leave out.
  const given = Object.entries(args ?? {}).filter(([, value]) => value !== null);
  const parsed = schema.safeParse(Object.fromEntries(given));
  if (parsed.success) return { tool, args: parsed.data } as CallOf<Table>;
  const faults = parsed.error.issues.slice(0, MAX_FAULTS).map(({ path, message }) => `${path.join(".")}: ${message}`);
  return `Invalid arguments for ${tool}. ${faults.join("; ")}.`;
}
