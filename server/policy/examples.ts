import { quote } from "@/server/contract/findings";
import type { Rule } from "@/server/contract/rules";
import type { WrittenExample } from "@/server/contract/written-rule";
import type { Effect } from "@/server/run/effects";
import type { RuledCall, RunHistory } from "./call";
import { matchRule } from "./match";
import { normalisePath } from "./paths";

const READING_TOOLS = ["read_file", "list_directory", "search_files", "fetch_url", "web_search"];
const FILE_TOOLS = ["read_file", "list_directory", "search_files", "write_file", "edit_file"];

/** Why an example does not hold for its rule, taken alone. */
export function faultInExample(rule: Rule, example: WrittenExample): string | undefined {
  const call = callOf(rule, example);
  if (!call) return 'this example does not say which tool is called. Add "tool".';
  const match = matchRule(rule, historyOf(call.tool, example), call);
  const got = { no: "no_match", yes: rule.outcome, maybe: "ask", error: "error" }[match.is];
  if (got === example.expect) return undefined;
  const found = match.is === "error" ? `its condition fails: ${match.cause}` : `it gives ${got}`;
  return `this example expects ${example.expect} of the rule ${quote(rule.name)}, but ${found}. Fix the rule or the example.`;
}

function callOf(rule: Rule, example: WrittenExample): RuledCall | undefined {
  const { args: given = {}, path, command, host } = example;
  const implied = command !== undefined ? "run_command" : path !== undefined ? "write_file" : undefined;
  const tool = example.tool ?? rule.tools.find((name) => !name.includes("*")) ?? implied;
  if (tool === undefined) return undefined;
  const args: RuledCall["args"] = { ...(path && { path }), ...(command && { command }), ...given };
  const text = (name: string): string | undefined => (typeof args[name] === "string" ? args[name] : undefined);
  const [file, url] = [FILE_TOOLS.includes(tool) ? text("path") : undefined, text("url")];
  const isLocal = FILE_TOOLS.includes(tool) || tool === "run_command";
  return {
    tool,
    args,
    risk: example.risk ?? (READING_TOOLS.includes(tool) ? "read" : isLocal ? "reversible" : "external"),
    path: file && (normalisePath(file) ?? file),
    command: tool === "run_command" ? text("command") : undefined,
    host: host ?? (tool === "fetch_url" && url && URL.canParse(url) ? new URL(url).host : undefined),
  };
}

function historyOf(tool: string, { earlier = [], untrusted }: WrittenExample): RunHistory {
  const sent = { id: "", callId: "", tool, state: "verified", sends: 1, movedAt: "", deferrals: 0 } as const;
  return {
    effects: earlier.map((args): Effect => ({ ...sent, args })),
    callCounts: { [tool]: earlier.length },
    untrustedTools: untrusted ? ["fetch_url"] : [],
  };
}
