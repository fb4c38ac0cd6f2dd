import type { Args, Risk } from "@/server/contract/tools";
import type { Decision, ToolFacts } from "@/server/run/rights";
import type { RunState } from "@/server/run/state";

/** What policy knows about a run. */
export type RuledRun = Pick<RunState, "contract" | "policy"> & RunHistory;
export type RunHistory = Pick<RunState, "effects" | "callCounts" | "untrustedTools"> &
  Partial<Pick<RunState, "harnessVersion">>;

/** What one rule, clause or default says about a call. */
export type Ruling = Omit<Decision, "risk" | "path">;

/** What policy knows about a call. */
export interface RuledCall {
  tool: string;
  args: Args;
  /** The tool's own class, before any policy raises it. */
  risk: Risk;
  /** Present for an HTTP or MCP tool. */
  outside?: Pick<ToolFacts, "kind" | "source" | "remoteName" | "riskSetBy" | "review">;
  /** The file that a file tool names, from the workspace's root, with symbolic links resolved. */
  path?: string;
  /** The shell script that it would run. */
  command?: string;
  /** It is a tool of the harness, which may do only what `run_command` could. */
  isScript?: boolean;
  /** Where it would go, as `name:port`. */
  host?: string;
  /** For a tool that the contract declares: the other hosts that its dry run and read-backs go to. */
  sideHosts?: string[];
  /** It would fetch from a host that nobody listed, so it is refused unless a rule names its tool. */
  unlisted?: boolean;
}
