import type { ToolCallUpdate } from "@agentclientprotocol/sdk";
import type { ModelName } from "@/server/models/providers";
import { quote } from "@/server/sandbox/inside/quote.mjs";
import type { Door } from "../../outside/door";
import type { Program } from "../link";

/** Paths are as the sandbox sees them. */
export interface Surroundings {
  door: Door;
  workspace: string;
  /** A writable folder that outlasts the process. */
  state: string;
  /** The preset's `node_modules`. */
  modules: string;
  /** Where its `files` lie, read-only. */
  settings: string;
  model: ModelName | undefined;
  /** Those for which the operator has set a key or an address. */
  providers: string[];
}

export interface Start extends Program {
  sessionMeta?: Record<string, unknown>;
  /** The session's mode, set whatever the repository's own settings say. */
  mode?: string;
  /** It asks the client to write each file that it writes itself, and prints a stack trace if it is refused. */
  mirrorsEdits?: boolean;
  /** Fills in what this agent leaves out of its tool calls. */
  amend?(call: ToolCallUpdate): ToolCallUpdate;
}

/** How to start one program so that it asks before it acts, and talks to nothing but Belay. */
export interface Preset {
  /** The npm package. Its version is in the lockfile. */
  name: string;
  /** Paths under `node_modules`, of which a whole install has at least one. */
  needs: string[];
  start(surroundings: Surroundings): Start & { files?: Record<string, string> };
}

export const PLATFORM: string = `${process.platform}-${process.arch}`;

/** Runs a script on Belay's own Node, which every sandbox sees, and leaves the `node` of the agent's commands alone. */
export function onNode(...args: string[]): string {
  return `exec ${[process.execPath, ...args].map(quote).join(" ")}`;
}
