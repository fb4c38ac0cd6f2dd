import type { z } from "zod";
import type { AGENT_TOOL, Args, BuiltInTool } from "@/server/contract/tools";
import type { Journal } from "@/server/journal/journal";
import type { Recorder } from "@/server/journal/lease";
import type { Settings } from "@/server/machine/settings";
import type { RunEvent } from "@/server/run/events";
import type { ScriptTool } from "@/server/run/harness";
import type { CallResult } from "@/server/run/records";
import type { FailureClass } from "@/server/run/recovery";
import type { RunState } from "@/server/run/state";
import type { SandboxSession } from "@/server/sandbox/sandbox";
import type { Vault } from "@/server/secrets/vault";
import type { Lab } from "@/server/verify/lab";
import type { SnapshotStore } from "@/server/workspace/store";
import type { Workspace } from "@/server/workspace/workspace";
import type { HookSandbox } from "./harness/hook-sandbox";
import type { Jobs } from "./jobs";
import type { LivePolicy } from "./live-policy";
import type { Toolbox } from "./outside/toolbox";
import type { Shelf } from "./shelf/shelf";

/** Where a run's tools work. */
export interface Workplace {
  settings: Settings;
  journal: Journal;
  recorder: Recorder;
  vault: Vault;
  store: SnapshotStore;
  workspace: Workspace;
  /** The agent's sandbox, opened on first use. */
  session(): Promise<SandboxSession>;
  jobs: Jobs;
  /** For running checks away from the agent. */
  lab(): Promise<Lab>;
  signal: AbortSignal;
}

/** What the gateway works with to pass one call. */
export interface Gateway extends Workplace {
  toolbox: Toolbox;
  hooks: HookSandbox;
  /** Stocked as of this moment. */
  shelf(): Promise<Shelf>;
  policy: LivePolicy;
  /** Ends the agent's processes and its MCP servers, so that nothing changes the files any more. */
  closeSession(): Promise<void>;
  /** Journals the hosts that background jobs have asked for since the last command. */
  recordVisits(): void;
  /** Whether an outside agent's process is there to hear the answer to its call. */
  hasAgent?(): boolean;
}

export type Outcome = Omit<CallResult, "callId" | "tool"> & {
  /** Given where the status does not tell it. */
  failure?: FailureClass | undefined;
};

export type ToolResult = ({ ok: true; output: string } | { ok: false; error: string; missing?: "path" | "text" }) &
  Pick<CallResult, "untrusted" | "images" | "notes"> & { events?: RunEvent[] };

export interface Tool<Input = Args> {
  name: BuiltInTool | typeof AGENT_TOOL | ScriptTool["name"];
  /** For a tool of the harness. Its schema, not `input`, says what the arguments must be. */
  script?: ScriptTool;
  description: string;
  input: z.ZodType<Input>;
  risk: "read" | "reversible" | "external";
  /**
   * What it works on. The gateway resolves the argument `path` of a `path` tool before policy and the tool see it,
   * shows policy the `command` of a `shell` tool and the `url` of a `web` tool, settles the files before a `claim`, and
   * holds a `question`, and at times a `plan`, for a person. What runs in the sandbox, a `shell`, `sandbox` or `job` tool, is followed by a checkpoint.
   */
  target: "path" | "shell" | "sandbox" | "web" | "claim" | "question" | "subagent" | "plan" | "job" | "checks" | "none";
  /** Absent when it needs no setting of the operator's. */
  isConfigured?(settings: Settings): boolean;
  /** Absent when every run has a use for it. */
  isOffered?(run: RunState): boolean;
  /** Fills in what the arguments leave to the run's state, before policy or a person sees them. */
  complete?(args: Input, run: RunState): { ok: true; args: Args } | { ok: false; error: string };
  /** The text that its file would have after the call, for the person who approves it. */
  preview?(args: Input, current: string): string;
  run(args: Input, workplace: Workplace): Promise<ToolResult>;
}

/** Forgets the arguments' type. The gateway calls a tool only with what its own `input` has parsed. */
export function defineTool<Input extends Args>(tool: Tool<Input>): Tool {
  return tool as Tool;
}
