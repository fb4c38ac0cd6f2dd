import type { ToolCall } from "@/server/run/values";
import type { Message, ModelRequest } from "./model";

/** `JSON.parse` reads nesting so deep that `JSON.stringify` overflows the stack on it. */
export const MAX_ARGUMENT_DEPTH = 64;
export const MAX_CALL_ID_LENGTH = 256;

export function readArguments(raw: string): Pick<ToolCall, "args" | "malformed"> {
  if (raw.trim() === "") return { args: {} };
  try {
    const args: unknown = JSON.parse(raw);
    return nestsTooDeeply(args) ? { args: raw, malformed: true } : { args };
  } catch {
    return { args: raw, malformed: true };
  }
}

export function nestsTooDeeply(value: unknown, depth: number = 1): boolean {
  if (typeof value !== "object" || value === null) return false;
  return depth > MAX_ARGUMENT_DEPTH || Object.values(value).some((inner) => nestsTooDeeply(inner, depth + 1));
}

/** Hands out the ids of one reply's calls: the provider's own where it is usable and new to the conversation. */
export function callIdsFor(request: ModelRequest): (proposed?: string) => string {
  const given = new Set<string>();
  const isTaken = (id: string): boolean => given.has(id) || hasCall(request.messages, id);
  let count = 0;
  return (proposed = "") => {
    let id = proposed;
    while (id.length > MAX_CALL_ID_LENGTH || !/^[!-~]+$/.test(id) || isTaken(id)) {
      id = `call_${request.turn}_${++count}`;
    }
    given.add(id);
    return id;
  };
}

function hasCall(messages: Message[], id: string): boolean {
  for (const message of messages) {
    if (message.role !== "assistant") continue;
    for (const part of message.parts) if (part.type === "call" && part.id === id) return true;
  }
  return false;
}
