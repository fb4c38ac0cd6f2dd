import {
  agentClauses,
  holdOnOwnTools,
  holdsChanges,
  namesOwnTool,
  needsTheCall,
  ON_THE_FINAL_DIFF,
  type Holding,
} from "./agent-clauses";
import { clausesOfCandidates } from "./candidate-clauses";
import { cannotFail } from "./cannot-fail";
import type { Budget, Check, Clause, Contract, Hold } from "./contract";
import { type DeclaredCheck, describeDeclared } from "./declared";
import { describeDeliver } from "./deliver";
import { isHidden } from "./ladder";
import { describeLimits } from "./limits";
import { orderClauses } from "./order-of-work";
import type { Rule } from "./rules";
import { toolClauses } from "./tool-clauses";
import { describeRule } from "./written-rule";

const BY_MODEL = 'A model rules on it, citing evidence; a person can rule instead with "belay rule".';
const BY_PERSON = 'Stays NOT VERIFIED until a person rules on it with "belay rule".';
const UNMETERED: Holding = { hold: "advisory", how: "It holds only a judge: Belay cannot meter a remote agent." };
const ONLY_TOLD = "The agent is told; nothing checks it.";

/** Every clause of the contract, with how it is held. */
export function describeClauses(contract: Contract): Clause[] {
  if (contract.bestOf) return clausesOfCandidates(contract, describeClauses);
  const { workspace, scope, constraints, acceptance, approvalRequired: approvals, judge } = contract;
  const labelled = (label: string, items: string[]): string[] => items.map((item) => `${label} ${item}`);
  const ownTools = holdOnOwnTools(contract.agent);
  return [
    ...clauses("objective", [contract.objective], "advisory", "The agent is told; only acceptance proves it."),
    ...(workspace.network.length > 0
      ? clauses("workspace", labelled("network", workspace.network), "enforced", "Commands reach only listed hosts.")
      : clauses("workspace", ["no network"], "enforced", "The sandbox lets the agent's commands reach no host.")),
    ...clauses(
      "workspace",
      workspace.services.map(({ name, run }) => `service ${name}: ${run}`),
      "enforced",
      "Started fresh on the sandbox's own loopback, for the agent and for each verification.",
    ),
    ...clauses(
      "workspace",
      labelled("at most", describeLimits(workspace.limits)),
      "enforced",
      "A command that takes its sandbox over this, or over the operator's ceiling, is ended.",
    ),
    ...clauses("scope", scope.paths, "enforced", "A change outside the scope is refused, or fails verification."),
    ...clauses("scope", scope.sentences, "advisory", ONLY_TOLD),
    ...clauses(
      "constraints",
      labelled("protect", constraints.protect),
      "enforced",
      "A change to a protected path is refused, or fails verification.",
    ),
    ...(judge
      ? clauses("constraints", constraints.sentences, "judged", BY_MODEL)
      : clauses("constraints", constraints.sentences, "advisory", ONLY_TOLD)),
    ...acceptance.checks.flatMap(checkClauses),
    ...acceptance.declared.map(declaredClause),
    ...clauses("acceptance", acceptance.sentences, "judged", judge ? BY_MODEL : BY_PERSON),
    ...clauses(
      "approval_required",
      labelled("command", approvals.commands),
      "enforced",
      "A command that matches, or might, waits for a person.",
    ).map((clause) => ({ ...clause, ...ownTools })),
    ...clauses(
      "approval_required",
      labelled("path", approvals.paths),
      "enforced",
      "A file tool waits for a person first; what a command changes is put to one before verification.",
    ).map((clause) => ({ ...clause, ...(ownTools && ON_THE_FINAL_DIFF) })),
    ...clauses(
      "approval_required",
      labelled("path", approvals.pathsOnce),
      "enforced",
      "Its changes are put to a person once, as a diff, before verification.",
    ),
    ...clauses(
      "approval_required",
      labelled("tool", approvals.tools),
      "enforced",
      "Every call waits for a person.",
    ).map((clause, index) => ({ ...clause, ...(namesOwnTool(approvals.tools[index] ?? "") && ownTools) })),
    ...clauses(
      "approval_required",
      approvals.sentences,
      "judged",
      judge
        ? "No call is held. Unless a model rules that the work does not do it, a person approves it before delivery."
        : "No call is held. A person approves it before delivery, by accepting the result.",
    ),
    ...orderClauses(contract),
    ...toolClauses(contract.tools).map((clause) =>
      clause.text.startsWith("built-in ") ? { ...clause, ...ownTools } : clause,
    ),
    ...contract.policy.map((rule) => ruleClause(rule, ownTools)),
    ...agentClauses(contract.agent),
    ...clauses(
      "deliver",
      contract.deliver ? [describeDeliver(contract.deliver)] : [],
      "enforced",
      "Belay sends it once the result is verified or a person accepts it, and merges only an accepted result.",
    ),
    ...clauses("budget", limitsOf(contract.budget), "enforced", "The run stops at this limit.").map((clause) =>
      contract.agent.remote && clause.text.endsWith(" USD") ? { ...clause, ...UNMETERED } : clause,
    ),
  ];
}

function clauses(section: Clause["section"], texts: string[], hold: Hold, how: string): Clause[] {
  return texts.map((text) => ({ section, text, hold, how }));
}

function ruleClause(rule: Rule, ownTools: Holding | undefined): Clause {
  const said = describeRule(rule);
  const text = said.startsWith(rule.name.replace(/…$/, "")) ? said : `${rule.name}: ${said}`;
  const how = {
    allow: "A matching call runs, unless a stricter rule or a class that the project set holds it.",
    ask: rule.once ? "Its changes are put to a person once, as a diff." : "A matching call waits for a person.",
    deny: "A matching call is refused.",
  }[rule.outcome];
  const isOnDiff = rule.outcome !== "allow" && holdsChanges(rule);
  const weaker = ownTools && (needsTheCall(rule) ? ownTools : isOnDiff && ON_THE_FINAL_DIFF);
  return { section: "policy", text, hold: "enforced", how, ...weaker };
}

function checkClauses(check: Check): Clause[] {
  const text = check.name === check.run ? check.run : `${check.name}: ${check.run}`;
  if (cannotFail(check)) return clauses("acceptance", [text], "advisory", "It cannot fail, so it is no evidence.");
  const also = (applies: boolean, term: string, how: string): Clause[] =>
    clauses("acceptance", applies ? [`${check.name}: ${term}`] : [], "enforced", how);
  const runs = check.isolated
    ? "Belay runs it on the base's files, with the result in a second sandbox"
    : "Belay runs it on a fresh copy of the result";
  return [
    ...clauses("acceptance", [text], "enforced", `${runs}${check.report ? ", and counts its tests" : ""}.`),
    ...also(check.failsBefore, "fails before", "It must fail on the base, with the new tests laid over it."),
    ...also(
      check.testFirst === true,
      "test first",
      "Belay must see a test red before the fix, with only tests changed, and the same test green at the end.",
    ),
    ...also(
      check.knownFailures.length > 0,
      `known failures ${check.knownFailures.join(", ")}`,
      "They may fail only if they fail on the base too, and are listed under RISKS.",
    ),
    ...also(
      isHidden(check),
      `hidden ${Object.keys(check.hidden).join(", ")}`,
      "Only this check sees these files, and the agent learns only whether it passed.",
    ),
  ];
}

function declaredClause(check: DeclaredCheck): Clause {
  const asked = describeDeclared(check);
  const text = asked.startsWith(check.name) ? asked : `${check.name}: ${asked}`;
  return { section: "acceptance", text, hold: "enforced", how: howDeclaredIsHeld(check) };
}

function howDeclaredIsHeld(check: DeclaredCheck): string {
  switch (check.kind) {
    case "file":
    case "json":
    case "markdown":
      return "Belay reads it from a fresh copy of the result.";
    case "scan":
      return "Belay scans the base and the result, and compares their findings.";
    case "metric":
      return `Belay measures a fresh copy of the result${(check.maxIncrease ?? check.maxDecrease) ? ", and of the base" : ""}.`;
    case "http":
    case "sql":
      return check.target === "sandbox"
        ? "Belay asks the server in the sandbox of a fresh copy of the result."
        : "Belay asks the outside host itself; a private address must be in BELAY_ALLOW_HOSTS.";
    case "browser":
      return "Chromium opens it from a second sandbox, at desktop and phone size.";
  }
}

function limitsOf({ attempts, turns, minutes, usd, stalledAttempts, deletedFiles }: Budget): string[] {
  const counted = (count: number, unit: string): string => `${count} ${unit}${count === 1 ? "" : "s"}`;
  const limits = [counted(attempts, "attempt"), counted(turns, "turn"), counted(minutes, "minute")];
  if (usd !== undefined) limits.push(`${usd} USD`);
  if (stalledAttempts !== undefined) limits.push(counted(stalledAttempts, "stalled attempt"));
  if (deletedFiles !== undefined) limits.push(counted(deletedFiles, "deleted file"));
  return limits;
}

/** `usd` cannot hold a model whose price is unknown. */
export function withUnpriced(clauses: Clause[], [first]: { message: string }[]): Clause[] {
  return clauses.map((clause) =>
    first && clause.section === "budget" && clause.text.endsWith(" USD")
      ? { ...clause, hold: "advisory", how: first.message }
      : clause,
  );
}
