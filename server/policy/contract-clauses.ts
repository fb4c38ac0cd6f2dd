import type { Contract } from "@/server/contract/contract";
import type { RuledCall, Ruling } from "./call";
import { matchCommand } from "./commands";
import { matchingPattern, normalisePath, pathMatcher } from "./paths";
import { isCallOf } from "./tool-patterns";

export const IS_PROTECTED = " is protected by the contract.";

/** What `scope` and `protect` say about a write. */
export function denyWrite({ constraints, scope }: Contract, path: string): Ruling | undefined {
  const shown = JSON.stringify(path);
  if (normalisePath(path) === undefined) {
    return { outcome: "deny", rule: "workspace", reason: `${shown} is outside the workspace. Use a path inside it.` };
  }
  const protecting = matchingPattern(constraints.protect, path);
  if (protecting !== undefined) {
    const reason = `${shown}${IS_PROTECTED} Leave it as it is, and reach the objective another way.`;
    return { outcome: "deny", rule: `constraints: protect ${protecting}`, reason };
  }
  if (scope.paths.length === 0 || pathMatcher(scope.paths)(path)) return undefined;
  const allowed = scope.paths.join(", ");
  const reason = `${shown} is outside the contract's scope. Change only paths that match: ${allowed}.`;
  return { outcome: "deny", rule: `scope: ${allowed}`, reason };
}

/** What `approval_required` says. `writes` is the path that the call changes. */
export function askFor({ approvalRequired: rules }: Contract, call: RuledCall, writes?: string): Ruling | undefined {
  const { tool, command } = call;
  const ask = (rule: string, reason: string): Ruling => ({
    outcome: "ask",
    rule: `approval_required: ${rule}`,
    reason,
  });
  const pattern = writes === undefined ? undefined : matchingPattern(rules.paths, writes);
  if (pattern !== undefined) {
    return ask(`path ${pattern}`, `The contract requires approval to change ${JSON.stringify(writes)}.`);
  }
  const match = command === undefined ? undefined : matchCommand(command, rules.commands);
  if (match?.matched && match.pattern !== null) {
    return ask(`command ${match.pattern}`, `The contract requires approval to run "${match.pattern}".`);
  }
  const named = rules.tools.find((each) => isCallOf(call, each));
  if (named !== undefined) return ask(`tool ${named}`, `The contract requires approval for every ${tool} call.`);
  return match?.matched ? ask(`command ${rules.commands.join(", ")}`, match.reason) : undefined;
}
