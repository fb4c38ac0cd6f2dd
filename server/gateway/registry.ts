import { z } from "zod";
import { oneLine } from "@/server/base/visible";
import { AGENT_TOOL, type Args } from "@/server/contract/tools";
import type { Settings } from "@/server/machine/settings";
import type { ToolDescription } from "@/server/models/model";
import { listed } from "@/server/receipt/not-verified";
import { isLeftTo } from "@/server/run/children";
import type { ToolFacts } from "@/server/run/rights";
import type { RunState } from "@/server/run/state";
import type { ToolCall } from "@/server/run/values";
import { describedBy } from "./harness/descriptions";
import { scriptToolsOf } from "./harness/script-tools";
import { faultsIn } from "./outside/arguments";
import { agentTool } from "./own/agent-tool";
import { didYouMean, repairHints } from "./repair";
import type { Tool } from "./tool";
import { askHumanTool } from "./tools/ask-human";
import { backgroundJobTool } from "./tools/background-job";
import { browserTool } from "./tools/browser";
import { confirmRedTool } from "./tools/confirm-red";
import { delegateTool } from "./tools/delegate";
import { editFileTool } from "./tools/edit-file";
import { fetchUrlTool } from "./tools/fetch-url";
import { finishTool } from "./tools/finish";
import { listDirectoryTool } from "./tools/list-directory";
import { projectMapTool } from "./tools/project-map";
import { readDocumentTool } from "./tools/read-document";
import { readFileTool } from "./tools/read-file";
import { recallTool } from "./tools/recall";
import { rememberTool } from "./tools/remember";
import { runCommandTool } from "./tools/run-command";
import { searchFilesTool } from "./tools/search-files";
import { updatePlanTool } from "./tools/update-plan";
import { useSkillTool } from "./tools/use-skill";
import { verifyTool } from "./tools/verify";
import { webSearchTool } from "./tools/web-search";
import { writeFileTool } from "./tools/write-file";

export const BUILT_IN: Tool[] = [
  readFileTool,
  writeFileTool,
  editFileTool,
  listDirectoryTool,
  searchFilesTool,
  projectMapTool,
  runCommandTool,
  backgroundJobTool,
  fetchUrlTool,
  webSearchTool,
  browserTool,
  rememberTool,
  recallTool,
  updatePlanTool,
  confirmRedTool,
  readDocumentTool,
  useSkillTool,
  askHumanTool,
  delegateTool(toolsOf),
  verifyTool,
  finishTool,
];

export const BUILT_IN_DESCRIPTIONS: ToolDescription[] = BUILT_IN.map(({ name, description, input }) => {
  const { $schema: _dialect, ...schema } = z.toJSONSchema(input, { io: "input" });
  return { name, description, input: schema };
});

/** Far more than a service takes, and little enough for a reviewer's page and a CEL condition. */
const MAX_OUTSIDE_ARGUMENT_BYTES = 256 * 1024;

export type AnyTool = Tool | ToolFacts;

export function isOutside(tool: AnyTool): tool is ToolFacts {
  return "source" in tool;
}

function builtInOf(run: RunState, settings: Settings): Tool[] {
  const { contract, tools } = run;
  return BUILT_IN.filter(({ name, isConfigured, isOffered }) => {
    if (name === "finish") return true;
    if (isOffered?.(run) === false || tools.some((tool) => tool.name === name)) return false;
    return (contract.tools.builtIn?.some((each) => each === name) ?? true) && (isConfigured?.(settings) ?? true);
  });
}

function toolsOf(run: RunState, settings: Settings): AnyTool[] {
  const all = [...builtInOf(run, settings), ...scriptToolsOf(run), ...run.tools];
  return all.filter((tool) => tool.name === "finish" || isLeftTo(run, tool));
}

/** What the model is told that it can call. */
export function offeredTo(run: RunState, settings: Settings): ToolDescription[] {
  const tools = toolsOf(run, settings);
  const names = new Set<string>(tools.filter((tool) => !isOutside(tool)).map(({ name }) => name));
  const offered = [
    ...BUILT_IN_DESCRIPTIONS.filter(({ name }) => names.has(name)),
    ...tools
      .flatMap((tool) => declaredAs(tool) ?? [])
      .map(({ name, description, input }) => ({ name, description, input })),
  ];
  return run.harnessVersion ? offered.map((tool) => describedBy(run, tool)) : offered;
}

/** Any tool that the run has had, as the model was told of it. */
export function descriptionOf(run: RunState, name: string): ToolDescription | undefined {
  const known = [...run.tools, ...(run.harnessVersion?.tools ?? []), ...BUILT_IN_DESCRIPTIONS];
  const tool = known.find((each) => each.name === name);
  return tool && describedBy(run, { name, description: tool.description, input: tool.input });
}

/** Undefined for a built-in tool, whose schema is code. */
function declaredAs(tool: AnyTool): ToolDescription | undefined {
  return isOutside(tool) ? tool : tool.script;
}

export type Validated = { ok: true; tool: AnyTool; args: Args } | { ok: false; error: string };

export async function validateCall(
  run: RunState,
  settings: Settings,
  { name, args, malformed, own }: Omit<ToolCall, "id">,
): Promise<Validated> {
  if (malformed) return { ok: false, error: "The arguments were cut off or are not valid JSON. Send the call again." };
  const tools = toolsOf(run, settings);
  const tool = own && name === AGENT_TOOL && isArgs(args) ? agentTool(args) : tools.find((each) => each.name === name);
  if (!tool) {
    const known = tools.map((each) => each.name);
    return {
      ok: false,
      error: `There is no tool "${oneLine(name, 80)}".${didYouMean(name, known)} Use one of: ${listed(known)}.`,
    };
  }
  const invalid = (faults: string[]): Validated => {
    const schema = descriptionOf(run, name)?.input ?? {};
    const hints = repairHints(schema, isArgs(args) ? args : {}, faults);
    return { ok: false, error: `Invalid arguments for ${name}. ${faults.join("; ")}.${hints}` };
  };
  if (!isArgs(args)) return invalid(["They must be a JSON object"]);
  const checkedBy = async (schema: Args): Promise<Validated> => {
    if (Buffer.byteLength(JSON.stringify(args)) > MAX_OUTSIDE_ARGUMENT_BYTES) return invalid(["They are over 256 KiB"]);
    const faults = await faultsIn(args, schema);
    return faults.length > 0 ? invalid(faults) : { ok: true, tool, args };
  };
  if (isOutside(tool)) return checkedBy(tool.input);
  if (tool.script) return checkedBy(tool.script.input);
  const parsed = tool.input.safeParse(withoutNulls(args));
  if (parsed.success) {
    const completed = tool.complete?.(parsed.data, run) ?? { ok: true, args: parsed.data };
    return completed.ok ? { ...completed, tool } : completed;
  }
  return invalid(
    parsed.error.issues.map(({ path, message }) => (path.length > 0 ? `${path.join(".")}: ${message}` : message)),
  );
}

function isArgs(args: unknown): args is Args {
  return typeof args === "object" && args !== null && !Array.isArray(args);
}

/** Models often send null for an optional argument that they mean to leave out. */
function withoutNulls(args: Args): Args {
  return Object.fromEntries(Object.entries(args).filter(([, value]) => value !== null));
}
