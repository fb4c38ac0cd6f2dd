import type { BuiltInTool } from "@/server/contract/tools";
import type { ToolDescription } from "@/server/models/model";
import { needsApprovedPlan } from "@/server/run/plan-approval";
import type { RunState } from "@/server/run/state";
import { statedWindow } from "./budget";

/** In a smaller window, the descriptions of all the built-in tools would leave no room for the work. */
const ROOM_FOR_ALL_TOOLS = 8000;
const SPARE: BuiltInTool[] = ["project_map", "background_job", "browser", "recall", "update_plan", "delegate"];

/** The built-in tools that the request has no room to describe. A contract that lists its tools gets them all. */
export function undescribedTools(run: RunState): string[] {
  if (statedWindow(run) >= ROOM_FOR_ALL_TOOLS || run.contract.tools.builtIn) return [];
  return SPARE.filter(
    (name) => !run.tools.some((tool) => tool.name === name) && !(name === "update_plan" && needsApprovedPlan(run)),
  );
}

export function toolsThatFit(run: RunState, offered: ToolDescription[]): ToolDescription[] {
  const left = undescribedTools(run);
  return offered.filter(({ name }) => !left.includes(name));
}
