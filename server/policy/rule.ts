import type { Contract } from "@/server/contract/contract";
import type { Decision } from "@/server/run/rights";
import type { RuledCall, RuledRun } from "./call";
import { matchCommand } from "./commands";
import { matchingPattern, normalisePath, pathMatcher } from "./paths";

type Ruling = Omit<Decision, "risk">;

/** What policy says about one tool call. The strictest rule of any level wins. */
export function ruleOn({ contract }: RuledRun, call: RuledCall): Decision {
  const { risk, path } = call;
  const writes = risk === "read" ? undefined : path;
  const denial = writes === undefined ? undefined : denyWrite(contract, writes);
  const outcome = risk === "irreversible" || call.unlisted ? "deny" : risk === "external" ? "ask" : "allow";
  return { ...(denial ?? askFor(contract, call, writes) ?? { outcome, rule: `default for ${risk}` }), risk, path };
}

/** Whether a change to a path is held back: at `each` write, or once at the `end`. */
export function pathHold({ contract }: Pick<RuledRun, "contract" | "policy">, path: string): "none" | "each" | "end" {
  if (pathMatcher(contract.approvalRequired.paths)(path)) return "each";
  return pathMatcher(contract.approvalRequired.pathsOnce)(path) ? "end" : "none";
}

/** What policy says about held paths that were changed with no approval, when the agent claims to be done. */
export function ruleOnChanges(_run: RuledRun, paths: string[]): Decision {
  const reason = `These changed paths need approval: ${paths.join(", ")}. Approving keeps those changes in the result.`;
  return { outcome: "ask", rule: "approval_required: path", reason, risk: "reversible" };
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

function askFor(
  { approvalRequired: rules }: Contract,
  { tool, command }: RuledCall,
  writes?: string,
): Ruling | undefined {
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
