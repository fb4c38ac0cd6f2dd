import type { Contract } from "@/server/contract/contract";
import { matchCommand } from "./commands";
import { matchingPattern, normalisePath, pathMatcher } from "./paths";

export interface RuledCall {
  tool: string;
  /** The file that a file tool would change, from the workspace's root, with symbolic links resolved. */
  writes?: string;
  /** The shell script that the call would run. */
  command?: string;
}

/** `rule` names the clause. `reason` is a sentence for the reviewer (ask) or the agent (deny). */
export type Ruling = { outcome: "allow" } | { outcome: "ask" | "deny"; rule: string; reason: string };

/** What the contract says about one tool call. The strictest clause wins. */
export function ruleOn(contract: Contract, call: RuledCall): Ruling {
  const denial = call.writes === undefined ? undefined : denyWrite(contract, call.writes);
  return denial ?? askFor(contract, call) ?? { outcome: "allow" };
}

function denyWrite({ constraints, scope }: Contract, path: string): Ruling | undefined {
  const shown = JSON.stringify(path);
  if (normalisePath(path) === undefined) {
    return { outcome: "deny", rule: "workspace", reason: `${shown} is outside the workspace. Use a path inside it.` };
  }
  const protecting = matchingPattern(constraints.protect, path);
  if (protecting !== undefined) {
    const reason = `${shown} is protected by the contract. Leave it as it is, and reach the objective another way.`;
    return { outcome: "deny", rule: `constraints: protect ${protecting}`, reason };
  }
  if (scope.paths.length === 0 || pathMatcher(scope.paths)(path)) return undefined;
  const allowed = scope.paths.join(", ");
  const reason = `${shown} is outside the contract's scope. Change only paths that match: ${allowed}.`;
  return { outcome: "deny", rule: `scope: ${allowed}`, reason };
}

function askFor({ approvalRequired: rules }: Contract, { tool, writes, command }: RuledCall): Ruling | undefined {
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
  if (rules.tools.includes(tool)) return ask(`tool ${tool}`, `The contract requires approval for every ${tool} call.`);
  return match?.matched ? ask(`command ${rules.commands.join(", ")}`, match.reason) : undefined;
}
