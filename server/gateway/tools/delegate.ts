import { z } from "zod";
import { derivedId } from "@/server/base/ids";
import { oneLine } from "@/server/base/visible";
import type { Settings } from "@/server/machine/settings";
import { fitsTool } from "@/server/policy/tool-patterns";
import { counted } from "@/server/receipt/figures";
import { listed } from "@/server/receipt/not-verified";
import { isEffect, isSubagent, openChildren } from "@/server/run/children";
import type { Child } from "@/server/run/family-state";
import { hasOutsideAgent } from "@/server/run/outside";
import type { ToolFacts } from "@/server/run/rights";
import type { RunState } from "@/server/run/state";
import { MAX_SUBAGENTS, MAX_SUBAGENTS_AT_ONCE, shareOf } from "@/server/run/subagents";
import { defineTool, type Outcome, type Tool, type ToolResult } from "../tool";

const MAX_CHARACTERS = 16_000;
const MAX_TOOLS = 500;
const LABEL_CHARACTERS = 70;
const MAX_SHARE = 0.9;

/** The plan and the order of work are the parent's, and a subagent has no subagents. */
const NEVER_GIVEN = new Set(["delegate", "update_plan", "confirm_red", "finish"]);
const WRITING = new Set(["write_file", "edit_file"]);

type ToolsOf = (run: RunState, settings: Settings) => (Tool | ToolFacts)[];

/** `toolsOf` gives the parent's own tools, of which this is one. */
export const delegateTool = (toolsOf: ToolsOf): Tool =>
  defineTool({
    name: "delegate",
    description: `Hand one task to a subagent, and get its summary back. It starts from a copy of your files and does not see this conversation, so say all that it needs. Its changes become yours, apart from ignored files. Up to ${MAX_SUBAGENTS_AT_ONCE} read-only ones in a row of one reply work at the same time. Your background jobs end.`,
    risk: "reversible",
    target: "subagent",
    isOffered: (run) => !isSubagent(run) && !hasOutsideAgent(run) && run.harnessVersion?.subagents?.enabled !== false,
    input: z.strictObject({
      task: z.string().trim().min(1).max(MAX_CHARACTERS),
      read_only: z.boolean().optional().describe("It only finds things out. Whatever it changes is thrown away."),
      tools: z.array(z.string()).max(MAX_TOOLS).optional().describe("The only ones of your tools that it gets."),
      share: z.number().gt(0).max(MAX_SHARE).optional().describe("How much of your remaining budget it may use."),
    }),
    async run({ task, read_only: asked, tools: named, share }, { recorder: { run }, settings }) {
      const { perRun = MAX_SUBAGENTS, tools: only, readOnly: always } = run.harnessVersion?.subagents ?? {};
      const readOnly = always || asked;
      const callId = run.openCalls.find(({ name, started, childId }) => name === "delegate" && started && !childId)?.id;
      if (run.family.children.length >= perRun) {
        return refusal(`This run has had ${counted(perRun, "subagent")}, the most that it may. Do the task yourself.`);
      }
      // A reviewer's edit can take `read_only` from a call that was to join others.
      if (!readOnly && openChildren(run).length > 0) {
        return refusal("A subagent that may write cannot work beside others. Make this call again.");
      }
      const mayGive = toolsOf(run, settings)
        .filter((tool) => !NEVER_GIVEN.has(tool.name) && !(readOnly && (isEffect(tool) || WRITING.has(tool.name))))
        .map(({ name }) => name)
        .filter((name) => only?.some((pattern) => fitsTool(name, pattern)) ?? true);
      const beyond = named?.filter((name) => name !== "finish" && !mayGive.includes(name)) ?? [];
      if (beyond.length > 0) {
        const names = listed(beyond.map((name) => oneLine(name, LABEL_CHARACTERS)));
        return refusal(
          `A ${readOnly ? "read-only " : ""}subagent cannot have ${names}. Choose from: ${listed(mayGive)}.`,
        );
      }
      const budget = shareOf(run, share);
      if (!budget) return refusal("Too little of the budget is left to share. Do the task yourself.");

      const child = {
        runId: derivedId("run", `${run.runId} ${run.turn} ${callId}`),
        role: "subagent" as const,
        label: oneLine(task, LABEL_CHARACTERS),
        task,
        callId,
        readOnly,
        tools: mayGive.filter((name) => named?.includes(name) ?? true),
        budget,
      };
      return { ok: true, output: "", events: [{ type: "child.planned", child }] };
    },
  });

function refusal(error: string): ToolResult {
  return { ok: false, error };
}

/** What the agent is told once its subagent has reported. */
export function outcomeOfChild({ runId, report }: Child): Outcome {
  if (!report) throw new Error(`The subagent ${runId} has not reported.`);
  const { summary, stop, changed, effects, untrustedTools, activeMs } = report;
  const notes = [
    ...(changed > 0 ? [`It changed ${counted(changed, "file")} in your workspace.`] : []),
    ...(effects.length > 0
      ? [
          `It sent these effects. Do not send them again: ${listed(effects.map((each) => `${each.tool} (${each.state})`))}.`,
        ]
      : []),
  ];
  if (stop)
    return { status: "error", output: `The subagent did not finish. ${stop.detail}`, notes, durationMs: activeMs };
  const untrusted = untrustedTools.length > 0 ? "a subagent, after untrusted content" : undefined;
  return { status: "ok", output: summary || "The subagent gave no summary.", untrusted, notes, durationMs: activeMs };
}
