import { urlsOf } from "@/server/contract/tool-reach";
import type { Args, ToolDeclaration } from "@/server/contract/tools";
import type { Settings } from "@/server/machine/settings";
import { authorityOf } from "@/server/outbound/host-rules";
import type { RuledCall } from "@/server/policy/call";
import type { ToolFacts } from "@/server/run/rights";
import type { RunState } from "@/server/run/state";
import { isOutside, type AnyTool } from "./registry";
import { standingOf } from "./web-hosts";

/** A validated call as policy sees it. The `path` of a file tool must already be resolved. */
export function ruledCall(run: RunState, settings: Settings, tool: AnyTool, args: Args): RuledCall {
  const call = { tool: tool.name, args, risk: tool.risk };
  if (isOutside(tool)) return { ...call, outside: tool, host: tool.host, sideHosts: sideHostsOf(run, tool) };
  if (tool.script) return { ...call, command: tool.script.run, isScript: true };
  if (tool.target === "path") return { ...call, path: String(args.path) };
  if (tool.target === "shell") return { ...call, command: String(args.command) };
  if (tool.target === "web") return { ...call, ...standingOf(run, settings, new URL(String(args.url))) };
  return call;
}

/** The tool's declaration, when it is the contract's word and not the project's. */
export function contractDeclarationOf({ pinnedTools }: RunState, { source }: ToolFacts): ToolDeclaration | undefined {
  return pinnedTools.find(({ level, declaration }) => level === "contract" && declaration.name === source)?.declaration;
}

function sideHostsOf(run: RunState, tool: ToolFacts): string[] {
  const declaration = contractDeclarationOf(run, tool);
  const hosts = declaration ? urlsOf(declaration).map((url) => authorityOf(new URL(url))) : [];
  return [...new Set(hosts)].filter((host) => host !== tool.host);
}
