import type { Args } from "@/server/contract/tools";
import type { Settings } from "@/server/machine/settings";
import type { RuledCall } from "@/server/policy/call";
import type { RunState } from "@/server/run/state";
import { isOutside, type AnyTool } from "./registry";
import { standingOf } from "./web-hosts";

/** A validated call as policy sees it. The `path` of a file tool must already be resolved. */
export function ruledCall(run: RunState, settings: Settings, tool: AnyTool, args: Args): RuledCall {
  const call = { tool: tool.name, args, risk: tool.risk };
  if (isOutside(tool)) return { ...call, outside: tool, host: tool.host };
  if (tool.target === "path") return { ...call, path: String(args.path) };
  if (tool.target === "shell") return { ...call, command: String(args.command) };
  if (tool.target === "web") return { ...call, ...standingOf(run, settings, new URL(String(args.url))) };
  return call;
}
