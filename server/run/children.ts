import type { Child } from "./family-state";
import type { ToolFacts } from "./rights";
import type { RunState } from "./state";

export function openChildren({ family }: Pick<RunState, "family">): Child[] {
  return family.children.filter(({ report }) => !report);
}

export function childOf({ family }: Pick<RunState, "family">, childId: string | undefined): Child | undefined {
  return childId === undefined ? undefined : family.children.find(({ runId }) => runId === childId);
}

/** Its own turns and its children's. */
export function turnsUsed({ turn, family }: Pick<RunState, "turn" | "family">): number {
  return turn + family.turns;
}

/** A journal from before child runs has its subagent's turns inside the parent's run. */
export function isSubagent({ parent, delegation }: Pick<RunState, "parent" | "delegation">): boolean {
  return parent?.role === "subagent" || delegation !== null;
}

/** The task of the subagent whose turn it is. */
export function taskOf({ parent, delegation }: Pick<RunState, "parent" | "delegation">): string | undefined {
  return parent?.task ?? delegation?.task;
}

/** Why the run may change nothing outside its workspace. Undefined when it may. */
export function whyNoEffects({ parent, trial }: Pick<RunState, "parent" | "trial">): string | undefined {
  if (trial) return "This run is confined to its workspace";
  if (parent?.readOnly) return "You are a read-only subagent";
  return parent?.role === "candidate" ? "This run is one of several candidates" : undefined;
}

type Callable = Pick<ToolFacts, "name" | "risk"> & Partial<Pick<ToolFacts, "source">>;

/** Whether it is an HTTP or MCP tool that does more than read. */
export function isEffect({ source, risk }: Callable): boolean {
  return source !== undefined && risk !== "read";
}

/** Whether the terms of a child or a trial, if the run is one, leave it this tool. */
export function isLeftTo(run: Pick<RunState, "parent" | "trial">, tool: Callable): boolean {
  if (isEffect(tool) && whyNoEffects(run)) return false;
  return run.parent?.tools?.includes(tool.name) ?? true;
}
