import { holdOnOwnTools, needsTheCall } from "@/server/contract/agent-clauses";
import { agentsOf } from "@/server/contract/candidates";
import { cannotFail } from "@/server/contract/cannot-fail";
import { describeClauses } from "@/server/contract/clauses";
import type { Contract } from "@/server/contract/contract";
import type { Rule } from "@/server/contract/rules";
import type { ToolDeclaration } from "@/server/contract/tools";
import type { Evidence } from "./evidence";

// What a contract holds by code under its project's set-up. A clause that is only advisory counts for nothing here.

export function limitsChanges(terms: Contract, evidence: Evidence): boolean {
  const { scope, constraints, tools } = terms;
  const listsTools = tools.builtIn !== undefined && !hasOwnTools(terms);
  return scope.paths.length + constraints.protect.length > 0 || listsTools || hasRule("deny", terms, evidence);
}

export function hasRealCheck({ acceptance }: Contract): boolean {
  return acceptance.declared.length > 0 || acceptance.checks.some((check) => !cannotFail(check));
}

export function holdsForPerson(terms: Contract, evidence: Evidence): boolean {
  return (
    describeClauses(terms).some(({ section, hold }) => section === "approval_required" && hold === "enforced") ||
    hasRule("ask", terms, evidence) ||
    outsideToolsOf(terms, evidence).some((tool) => tool.kind === "http" && tool.risk === "external")
  );
}

/** Belay cannot meter a remote agent. */
export function limitsSpend(terms: Contract, { project }: Evidence): boolean {
  const hasLimit = (terms.budget.usd ?? project.dailyUsd ?? project.monthlyUsd) !== null;
  return hasLimit && !agentsOf(terms).some(({ remote }) => remote);
}

export function outsideToolsOf({ tools }: Contract, { registered }: Evidence): ToolDeclaration[] {
  return [...registered.filter(({ name }) => tools.named.includes(name)), ...tools.declared];
}

function hasRule(outcome: Rule["outcome"], terms: Contract, { policies }: Evidence): boolean {
  return [...policies.flatMap(({ rules }) => rules), ...terms.policy].some(
    (rule) => rule.outcome === outcome && !(hasOwnTools(terms) && needsTheCall(rule)),
  );
}

function hasOwnTools(terms: Contract): boolean {
  return agentsOf(terms).some((agent) => holdOnOwnTools(agent) !== undefined);
}
