import type { SeenRequest, WireFormat } from "./wire-script";

type Json = SeenRequest["body"];

/** One piece of a conversation, whatever its format. */
type Entry = { side: "model" | "user" } & (
  | { type: "text"; text: string }
  | { type: "reasoning" | "image" }
  | { type: "call"; id: string; name: string; args: unknown }
  | { type: "result"; id: string; text: string }
);

/** A request's tool results, and the first reason for which one of the real APIs would refuse it. */
export function inspectRequest(format: WireFormat, body: Json): { toolResults: string[]; problem: string | undefined } {
  const entries = READERS[format](body);
  return {
    toolResults: entries.flatMap((entry) => (entry.type === "result" ? [entry.text] : [])),
    problem: holdsLoneSurrogate(body) ? "The body is not valid JSON: lone surrogate." : problemIn(entries),
  };
}

function problemIn(entries: Entry[]): string | undefined {
  if (entries.length === 0) return "At least one message is required.";
  const seen = new Set<string>();
  const open = new Set<string>();
  const unanswered = (): string => `Tool calls without a matching result: ${[...open].join(", ")}.`;
  for (const [index, entry] of entries.entries()) {
    const continuesReply = entry.side === "model" && entries[index - 1]?.side === "model";
    if (open.size > 0 && entry.type !== "result" && !continuesReply) return unanswered();
    if (entry.type === "text" && entry.text.trim() === "") return "Messages must have non-empty content.";
    if (entry.type === "reasoning" && entries[index + 1]?.side !== "model") return "Nothing follows the reasoning.";
    if (entry.type === "result" && !open.delete(entry.id)) return `The result for ${entry.id} has no matching call.`;
    if (entry.type !== "call") continue;
    if (!entry.id || seen.has(entry.id)) return `Tool call ids must be unique: ${entry.id}.`;
    if (!/^[\w-]{1,64}$/.test(entry.name)) return `Invalid tool name: ${entry.name}.`;
    if (Object.prototype.toString.call(entry.args) !== "[object Object]") return "Tool arguments must be an object.";
    seen.add(entry.id);
    open.add(entry.id);
  }
  return open.size > 0 ? unanswered() : undefined;
}

function holdsLoneSurrogate(value: unknown): boolean {
  if (typeof value === "string") return /\p{Surrogate}/u.test(value);
  return typeof value === "object" && value !== null && Object.entries(value).flat().some(holdsLoneSurrogate);
}

function textOf(content: Json): string {
  return Array.isArray(content) ? content.map((part) => part.text).join("") : (content ?? "");
}

/** A message with no parts reads as empty text. */
function partsOf(parts: Json): Json[] {
  return Array.isArray(parts) && parts.length > 0 ? parts : [{ text: textOf(parts) }];
}

const READERS: Record<WireFormat, (body: Json) => Entry[]> = {
  anthropic: (body) =>
    body.messages.flatMap(({ role, content }: Json) =>
      partsOf(content).map((block): Entry => {
        const side = role === "assistant" ? "model" : "user";
        if (block.type === "tool_use") return { side, type: "call", id: block.id, name: block.name, args: block.input };
        if (block.tool_use_id) return { side, type: "result", id: block.tool_use_id, text: textOf(block.content) };
        if (block.type === "image") return { side, type: "image" };
        return /thinking/.test(block.type) ? { side, type: "reasoning" } : { side, type: "text", text: block.text };
      }),
    ),

  openai: (body) =>
    body.input.map(({ type, role, call_id: id, name, arguments: json, output, content }: Json): Entry => {
      if (type === "function_call") return { side: "model", type: "call", id, name, args: JSON.parse(json) };
      if (type === "function_call_output") return { side: "user", type: "result", id, text: textOf(output) };
      if (type === "reasoning") return { side: "model", type: "reasoning" };
      return { side: role === "assistant" ? "model" : "user", type: "text", text: textOf(content) };
    }),

  compatible: (body) =>
    body.messages.flatMap(({ role, content, tool_calls: calls, tool_call_id: id }: Json): Entry[] => {
      if (role === "tool") return [{ side: "user", type: "result", id, text: textOf(content) }];
      if (!calls) return [{ side: role === "assistant" ? "model" : "user", type: "text", text: textOf(content) }];
      return calls.map((call: Json): Entry => {
        const { name, arguments: json } = call.function;
        return { side: "model", type: "call", id: call.id, name, args: JSON.parse(json) };
      });
    }),

  google: (body) =>
    body.contents.flatMap(({ role, parts }: Json) =>
      partsOf(parts).map(({ functionCall: call, functionResponse: result, thought, text, inlineData }): Entry => {
        const side = role === "model" ? "model" : "user";
        if (call) return { side, type: "call", id: call.id, name: call.name, args: call.args };
        if (result)
          return { side, type: "result", id: result.id, text: result.response.content ?? result.response.output };
        if (inlineData) return { side, type: "image" };
        return thought ? { side, type: "reasoning" } : { side, type: "text", text };
      }),
    ),
};
