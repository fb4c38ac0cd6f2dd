import type { ToolDescription } from "@/server/models/model";
import { counted } from "@/server/receipt/figures";
import { overlaid, type SubagentSettings } from "@/server/run/harness";
import type { RunState } from "@/server/run/state";

/** A tool in the words of the run's harness version. Its name and schema stay. */
export function describedBy({ harnessVersion }: RunState, tool: ToolDescription): ToolDescription {
  const written = harnessVersion?.descriptions.find(({ name }) => name === tool.name.toLowerCase())?.text;
  const terms = tool.name === "delegate" ? termsOf(harnessVersion?.subagents ?? {}) : [];
  if (written === undefined && terms.length === 0) return tool;
  return { ...tool, description: [overlaid(written, tool.description), ...terms].join(" ") };
}

function termsOf({ readOnly, atOnce, perRun, tools }: SubagentSettings): string[] {
  return [
    readOnly && "Here every subagent is read-only, so whatever it changes is thrown away.",
    atOnce && `Here at most ${atOnce} can work at the same time.`,
    perRun && `This run may have ${counted(perRun, "subagent")}.`,
    tools && `A subagent can have only these tools: ${["finish", ...tools].join(", ")}.`,
  ].filter((term) => typeof term === "string");
}
