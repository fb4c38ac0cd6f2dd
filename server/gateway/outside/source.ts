import type { Args } from "@/server/contract/tools";
import type { Journal } from "@/server/journal/journal";
import type { Recorder } from "@/server/journal/lease";
import type { Settings } from "@/server/machine/settings";
import type { Image } from "@/server/run/records";
import type { ToolFacts } from "@/server/run/rights";
import type { Sandbox } from "@/server/sandbox/sandbox";
import type { Vault } from "@/server/secrets/vault";

/** What a source of tools works with, for the length of one lease. */
export interface Supplies {
  settings: Settings;
  journal: Journal;
  recorder: Recorder;
  vault: Vault;
  sandbox: Sandbox;
  /** A folder that goes with the run's other folders. The agent cannot reach it. */
  folder(): Promise<string>;
  /** The agent's files. Undefined when set-up failed. */
  workspaceFolder(signal: AbortSignal): Promise<string | undefined>;
}

export interface Sending {
  /** Present for an effect. The same however often it is sent. */
  key?: string;
  /** Rejects when the call must no longer be sent. For a source to await once it has connected. */
  beforeSend?: () => Promise<void>;
  signal: AbortSignal;
}

export interface Sent {
  /**
   * `done`: the service says that it did it. `accepted`: it says that it will. `failed`: it is known not to have.
   * `unclear`: the service broke down, perhaps after doing it. `silent`: no answer came.
   */
  outcome: "done" | "accepted" | "failed" | "unclear" | "silent";
  /** Belay's one sentence on what happened. After a failure it also says what the agent can do. */
  detail: string;
  /** What the service itself said, redacted. */
  output?: string;
  images?: Image[];
  /** The same as data, for `${result.…}`. */
  result?: unknown;
}

export type Listed = { ok: true; tools: ToolFacts[] } | { ok: false; problem: string };

/** An HTTP tool or an MCP server. Its methods reject only when their signal aborts, or on a fault of Belay's own. */
export interface ToolSource {
  /** Its calls can change the agent's files. */
  readonly touchesWorkspace: boolean;
  /** Its tools as they are now. */
  list(signal: AbortSignal): Promise<Listed>;
  /** Sends the call once, and never again by itself. */
  send(tool: ToolFacts, args: Args, sending: Sending): Promise<Sent>;
  /** Only for a tool whose behaviour has a `dryRun`. */
  dryRun(tool: ToolFacts, args: Args, signal: AbortSignal): Promise<Sent>;
  /** Ends its processes and connections. The next call opens them again. */
  close(): Promise<void>;
}
