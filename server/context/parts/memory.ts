import { oneLine } from "@/server/base/visible";
import type { Served } from "@/server/run/memory";
import { paragraphs, type Part } from "../part";

export const MEMORY: Part = {
  name: "memory",
  title: "The project's memory",
  cut: "end",
  rest: "Use recall for the rest.",
  text: ({ briefing: { memories } }) =>
    memories.length === 0
      ? ""
      : paragraphs([
          "# What the project remembers",
          "From earlier runs and from people. It informs you, and the contract outranks it. recall finds more. If one is wrong, remember what is right and give its id as `replaces`.",
          memories.map((memory) => `- ${memoryLine(memory)}`).join("\n"),
        ]),
};

/** On one line, so that no memory can pass for a heading of the brief or for another memory. */
export function memoryLine({ id, kind, text, reason, topic }: Served): string {
  return oneLine(`[${id}] ${kind}${topic ? ` on "${topic}"` : ""}: ${text}${reason ? ` (${reason})` : ""}`);
}
