import { AGENT_TOOL, BUILT_IN_TOOLS } from "@/server/contract/tools";
import type { ModelReply, ToolCall } from "./values";

export function textOf(reply: ModelReply): string {
  return reply.parts.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("");
}

export function writtenCalls(reply: ModelReply): ToolCall[] {
  return reply.parts.flatMap((part) =>
    part.type === "call" ? [{ id: part.id, name: part.name, args: part.args, malformed: part.malformed }] : [],
  );
}

/**
 * The calls that a reply asks for, in the order they run. A whole reply in words alone counts as `finish`; an empty
 * or cut-off one does not. `finish` goes last, so that the claim covers everything else in the reply.
 */
export function callsOf(reply: ModelReply, turn: number): ToolCall[] {
  const calls = writtenCalls(reply);
  if (calls.length > 0) return calls.toSorted((a, b) => Number(a.name === "finish") - Number(b.name === "finish"));
  const summary = textOf(reply).trim();
  if (reply.ending !== "complete" || summary === "") return [];
  return [{ id: `finish-${turn}`, name: "finish", args: { summary } }];
}

const SUBJECT_KEYS = [
  "command",
  "pattern",
  "symbol",
  "path",
  "url",
  "query",
  "question",
  "task",
  "text",
  "summary",
  "title",
  "name",
  "reason",
  "id",
  "action",
];

/** The argument that says most about a call, such as its command or path. */
export function subjectOf(args: unknown): string {
  if (typeof args !== "object" || args === null) return "";
  const values = SUBJECT_KEYS.map((key) => (args as Record<string, unknown>)[key]);
  return values.find((value) => typeof value === "string") ?? "";
}

/** A call's arguments on one line. Belay cannot know which of an HTTP or MCP tool's say most, so it gives them all. */
export function gistOf(tool: string, args: unknown): string {
  if (tool === AGENT_TOOL || BUILT_IN_TOOLS.some((name) => name === tool) || typeof args !== "object" || args === null)
    return subjectOf(args);
  return Object.entries(args)
    .map(([name, value]) => `${name}: ${JSON.stringify(value)}`)
    .join(", ");
}
