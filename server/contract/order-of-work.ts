import { agentKindOf } from "./agent";
import { agentsOf } from "./candidates";
import type { Check, Clause, Contract } from "./contract";
import type { Finding } from "./findings";
import type { Placed } from "./read-tree";
import type { BuiltInTool } from "./tools";

/** The listed tools, with those that the agent needs to meet the contract at all. */
export function withNeededTools(listed: BuiltInTool[], approvesPlan: boolean, checks: Check[]): BuiltInTool[] {
  const needed: BuiltInTool[] = [];
  if (approvesPlan) needed.push("update_plan");
  if (checks.some(({ testFirst }) => testFirst)) needed.push("confirm_red");
  return [...listed, ...needed.filter((name) => !listed.includes(name))];
}

/** An agent in the sandbox writes with its own tools, which no gateway can hold back. */
export function findUnheldPlan(placed: Placed[], contract: Contract): Finding[] {
  const kind = agentsOf(contract)
    .map(agentKindOf)
    .find((each) => each !== "built_in" && each !== "remote");
  if (!contract.approvalRequired.plan || !kind) return [];
  return [
    {
      span: placed.find(({ field }) => field === "approval_required.plan")?.node.span ?? [0, 0],
      message: `approval_required.plan cannot be held with agent.${kind}, whose own tools change files without asking Belay. Remove it, or use a model or a remote agent.`,
    },
  ];
}

export function orderClauses(contract: Contract): Clause[] {
  return [...planClauses(contract), ...unseenOrder(contract)];
}

function unseenOrder({ acceptance, agent }: Contract): Clause[] {
  const kind = agentKindOf(agent);
  if ((kind !== "acp" && kind !== "command") || !acceptance.checks.some(({ testFirst }) => testFirst)) return [];
  const how =
    "It must call confirm_red over MCP with only tests changed. Belay cannot see a fix that it tried and put back between checkpoints.";
  return [{ section: "agent", text: "test first: the order of its own edits", hold: "advisory", how }];
}

function planClauses({ approvalRequired }: Contract): Clause[] {
  const how = "Until a person approves the plan, the agent can only read and ask. Changed steps need a new approval.";
  return approvalRequired.plan ? [{ section: "approval_required", text: "plan", hold: "enforced", how }] : [];
}
