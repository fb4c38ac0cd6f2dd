import { namesOwnTool, needsTheCall } from "@/server/contract/agent-clauses";
import { labelOf, rulesOf } from "@/server/policy/match";
import { hasAgentInSandbox, kindOf } from "@/server/run/outside";
import type { RunState } from "@/server/run/state";
import { listed } from "./not-verified";

/** What held less for an outside agent than it would for the built-in one. */
export function agentRisks(run: RunState): string[] {
  if (kindOf(run) === "remote") {
    return ["Belay saw only the remote agent's calls. Its model, its cost and what else it read are unknown."];
  }
  if (!hasAgentInSandbox(run)) return [];
  const { approvalRequired, tools } = run.contract;
  const unheld = [
    ...approvalRequired.commands.map((command) => `approval_required: command ${command}`),
    ...approvalRequired.tools.filter(namesOwnTool).map((tool) => `approval_required: tool ${tool}`),
    ...rulesOf(run).flatMap((each) => (needsTheCall(each.rule) ? [labelOf(each)] : [])),
    ...(tools.builtIn ? ["built_in_tools"] : []),
  ];
  if (unheld.length === 0) return [];
  const extent = kindOf(run) === "acp" ? "held only where it asked" : "did not hold for them";
  return [`The agent has its own tools for files and commands, and these ${extent}: ${listed(unheld)}.`];
}
