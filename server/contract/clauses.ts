import { cannotFail } from "./cannot-fail";
import type { Budget, Check, Clause, Contract, Hold } from "./contract";

const ONLY_TOLD = "The agent is told; nothing checks it.";

/** Every clause of the contract, with how it is held. */
export function describeClauses(contract: Contract): Clause[] {
  const { workspace, scope, constraints, acceptance, approvalRequired: approvals } = contract;
  const labelled = (label: string, items: string[]): string[] => items.map((item) => `${label} ${item}`);
  return [
    ...clauses("objective", [contract.objective], "advisory", "The agent is told; only acceptance proves it."),
    ...(workspace.network.length > 0
      ? clauses("workspace", labelled("network", workspace.network), "enforced", "Commands reach only listed hosts.")
      : clauses("workspace", ["no network"], "enforced", "The sandbox lets the agent's commands reach no host.")),
    ...clauses("scope", scope.paths, "enforced", "A change outside the scope is refused, or fails verification."),
    ...clauses("scope", scope.sentences, "advisory", ONLY_TOLD),
    ...clauses(
      "constraints",
      labelled("protect", constraints.protect),
      "enforced",
      "A change to a protected path is refused, or fails verification.",
    ),
    ...clauses("constraints", constraints.sentences, "advisory", ONLY_TOLD),
    ...acceptance.checks.map(checkClause),
    ...clauses("acceptance", acceptance.sentences, "judged", "Stays NOT VERIFIED, for whoever reviews the receipt."),
    ...clauses(
      "approval_required",
      labelled("command", approvals.commands),
      "enforced",
      "A command that matches, or might, waits for a person.",
    ),
    ...clauses(
      "approval_required",
      labelled("path", approvals.paths),
      "enforced",
      "A file tool waits for a person first; what a command changes is put to one before verification.",
    ),
    ...clauses("approval_required", labelled("tool", approvals.tools), "enforced", "Every call waits for a person."),
    ...clauses(
      "approval_required",
      approvals.sentences,
      "judged",
      "No call is held; the agent is told, and the receipt puts it to the reviewer before delivery.",
    ),
    ...clauses("budget", limitsOf(contract.budget), "enforced", "The run stops at this limit."),
  ];
}

function clauses(section: Clause["section"], texts: string[], hold: Hold, how: string): Clause[] {
  return texts.map((text) => ({ section, text, hold, how }));
}

function checkClause(check: Check): Clause {
  const text = check.name === check.run ? check.run : `${check.name}: ${check.run}`;
  if (cannotFail(check)) {
    return { section: "acceptance", text, hold: "advisory", how: "It cannot fail, so it is no evidence." };
  }
  const how = `Belay runs it on a fresh copy of the result${check.report ? ", and counts its tests" : ""}.`;
  return { section: "acceptance", text, hold: "enforced", how };
}

function limitsOf({ attempts, turns, minutes, usd }: Budget): string[] {
  const counted = (count: number, unit: string): string => `${count} ${unit}${count === 1 ? "" : "s"}`;
  const limits = [counted(attempts, "attempt"), counted(turns, "turn"), counted(minutes, "minute")];
  return usd === undefined ? limits : [...limits, `${usd} USD`];
}
