import type { Behaviour, ToolDeclaration } from "./tools";
import { TOOL_DEFAULTS, type WrittenBehaviour } from "./written-behaviour";
import type { WrittenTool } from "./written-tool";

/** Fills in the defaults. The result equals its own JSON. */
export function normaliseTool(written: WrittenTool): ToolDeclaration {
  return JSON.parse(JSON.stringify(declarationOf(written))) as ToolDeclaration;
}

function declarationOf(written: WrittenTool): ToolDeclaration {
  const { name, http, mcp = {} } = written;
  if (http) {
    return {
      kind: "http",
      name,
      description: written.description ?? "",
      risk: written.risk ?? "external",
      input: { type: "object", ...written.input },
      http: { method: http.method ?? "POST", url: http.url, headers: http.headers ?? {} },
      behaviour: behaviourOf(written, TOOL_DEFAULTS.httpSeconds),
    };
  }
  const { url, headers = {}, command = "", setup, env = {}, network } = mcp;
  const each = (written.each ?? []).map((own) => [own.name, behaviourOf(over(written, own), TOOL_DEFAULTS.mcpSeconds)]);
  return {
    kind: "mcp",
    name,
    transport: url
      ? { kind: "http", url, headers }
      : { kind: "stdio", command, setup: setup?.join("\n") || undefined, env, network: [...new Set(network)] },
    only: [...new Set(written.only)],
    behaviour: behaviourOf(written, TOOL_DEFAULTS.mcpSeconds),
    each: Object.fromEntries(each),
  };
}

/** A tool's own keys replace its server's, but the server's preconditions hold for it too. */
function over(server: WrittenBehaviour, own: WrittenBehaviour): WrittenBehaviour {
  const given = Object.fromEntries(Object.entries(own).filter(([, value]) => value !== undefined));
  return { ...server, ...given, preconditions: [...(server.preconditions ?? []), ...(own.preconditions ?? [])] };
}

function behaviourOf(written: WrittenBehaviour, defaultSeconds: number): Behaviour {
  const { within = TOOL_DEFAULTS.confirmMinutes * 60_000, ...terms } = written.confirm ?? {};
  return {
    timeoutMs: written.timeout ?? defaultSeconds * 1000,
    idempotent: written.idempotent ?? false,
    fromBase: written.from_base,
    preconditions: written.preconditions ?? [],
    success: written.success,
    confirm: written.confirm && { ...terms, withinMs: within },
    reconcile: written.reconcile,
    dryRun: written.dry_run,
    undo: written.undo && { tool: written.undo.tool, args: written.undo.args ?? {} },
  };
}
