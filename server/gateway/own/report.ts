import { boundText } from "@/server/base/bounded-text";
import { newId } from "@/server/base/ids";
import { messageText } from "@/server/context/messages";
import { AGENT_TOOL, type Args } from "@/server/contract/tools";
import { projectNotes } from "@/server/knowledge/notes";
import { ruleOn } from "@/server/policy/rule";
import { untoldMessages } from "@/server/run/outside";
import type { CallResult } from "@/server/run/records";
import type { RunState } from "@/server/run/state";
import type { ToolCall } from "@/server/run/values";
import { sourceOfDownloads } from "../built-in";
import { keepChanges } from "../checkpoint";
import { withRecovery } from "../recover";
import { BUILT_IN } from "../registry";
import { ruledCall } from "../ruled-call";
import type { Gateway, Tool } from "../tool";
import { agentTool } from "./agent-tool";

const OUTPUT_BYTES = 32_000;

type Books = Omit<Gateway, "signal" | "session">;

/** How a call ended, in the agent's word. */
export type Report = Pick<CallResult, "status" | "output" | "durationMs">;

/** Journals the end of calls that the agent made as one, with the files that they left. Resolves with Belay's notes. */
export async function reportOwnCalls(books: Books, callIds: string[], report: Report): Promise<string[]> {
  const { recorder, vault } = books;
  const calls = recorder.run.own.running.filter(({ id }) => callIds.includes(id));
  const { tree } = recorder.run;
  const mayHaveChanged = calls.some((call) => toolOf(call).risk !== "read");
  const aboutFiles = mayHaveChanged ? await keepChanges(books, undefined) : [];
  for (const call of calls) aboutFiles.push(...(await projectNotes(books, call, report, tree)));
  const output = boundText(vault.redact(report.output), OUTPUT_BYTES);
  return calls.flatMap((call, index) => {
    const notes = [...(index === 0 ? aboutFiles : []), ...untoldMessages(recorder.run).map(messageText)];
    const result = { ...report, callId: call.id, tool: call.name, output, untrusted: sourceOf(books, call) };
    const finished = withRecovery(recorder.run, notes.length > 0 ? { ...result, notes } : result, undefined);
    recorder.record({ type: "call.finished", ...finished });
    return finished.notes ?? [];
  });
}

/** Journals a call that the agent made without asking, for `reportOwnCalls` to end. Gives its id. */
export function noteUnasked(books: Books, made: Omit<ToolCall, "id">): string {
  const call = { ...made, id: newId("call") };
  books.recorder.record({ type: "agent.acted", call, heldBy: ruleAgainst(books.recorder.run, books, call) });
  return call.id;
}

/** A change to a held path is left out, because the claim asks about it. So is a tool that only its strangeness holds. */
function ruleAgainst(run: RunState, { settings }: Books, call: ToolCall): string | undefined {
  const tool = toolOf(call);
  if (tool.target === "path" && tool.risk !== "read") return undefined;
  if (tool.name !== AGENT_TOOL && run.contract.tools.builtIn?.every((name) => name !== tool.name))
    return "built_in_tools";
  const risk = tool.risk === "external" ? "reversible" : tool.risk;
  const { outcome, rule } = ruleOn(run, ruledCall(run, settings, { ...tool, risk }, call.args as Args));
  return outcome === "allow" ? undefined : rule;
}

function toolOf({ name, args }: ToolCall): Tool {
  return BUILT_IN.find((tool) => tool.name === name) ?? agentTool(args as Args);
}

function sourceOf(books: Books, call: ToolCall): string | undefined {
  const { target, risk } = toolOf(call);
  if (target === "web") return new URL(String((call.args as Args).url)).host;
  return target === "path" && risk !== "read" ? undefined : sourceOfDownloads(books);
}
