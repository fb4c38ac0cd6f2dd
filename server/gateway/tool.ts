import type { z } from "zod";
import type { BuiltInTool } from "@/server/contract/contract";
import type { RunEvent } from "@/server/run/events";
import type { SandboxSession } from "@/server/sandbox/sandbox";
import type { Workspace } from "@/server/workspace/workspace";

/** Where a run's tools work. */
export interface Workplace {
  workspace: Workspace;
  /** The agent's sandbox, opened on first use. */
  session(): Promise<SandboxSession>;
  /** Ends the agent's processes, so that nothing changes the files any more. */
  closeSession(): Promise<void>;
  signal: AbortSignal;
}

export type ToolResult =
  { ok: true; output: string; events?: RunEvent[] } | { ok: false; error: string; events?: RunEvent[] };

export interface Tool<Args = Record<string, unknown>> {
  name: BuiltInTool;
  description: string;
  input: z.ZodType<Args>;
  risk: "read" | "reversible";
  /**
   * What it works on. The gateway resolves the argument `path` of a `path` tool before policy and the tool see it,
   * shows policy the argument `command` of a `shell` tool, and settles the files before a `claim`.
   */
  target: "path" | "shell" | "claim" | "none";
  /** The text that its file would have after the call, for the person who approves it. */
  preview?(args: Args, current: string): string;
  run(args: Args, workplace: Workplace): Promise<ToolResult>;
}

/** Forgets the arguments' type. The gateway calls a tool only with what its own `input` has parsed. */
export function defineTool<Args extends Record<string, unknown>>(tool: Tool<Args>): Tool {
  return tool as Tool;
}
