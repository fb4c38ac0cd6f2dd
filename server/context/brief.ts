import { boundText } from "@/server/base/bounded-text";
import type { Contract } from "@/server/contract/contract";
import { describeRung, isHidden, ladderOf, type Rung } from "@/server/contract/ladder";
import { describeLimits } from "@/server/contract/limits";
import { formatTests } from "@/server/receipt/figures";
import { mayHaveHappened } from "@/server/run/effects";
import { detailsOf, type CheckResult, type Violation } from "@/server/run/evidence";
import type { RunState, Verification } from "@/server/run/state";
import { endingOf, succeeded } from "@/server/run/stops";
import { earlierAnswers, earlierProgress } from "./earlier-attempts";
import { forkSection, inheritedEvidence } from "./fork-brief";
import { policySummary } from "./policy-summary";

const EVIDENCE_BYTES_PER_CHECK = 8000;
const EFFECT_BYTES = 1000;
const MAX_LISTED = 30;

/** What an attempt starts from: the whole contract, the agent's notes and the last evidence. */
export function briefOf(run: RunState): string {
  if (run.delegation) return subagentBrief(run, run.delegation.task);
  const notes = run.memories.slice(0, run.memoriesBeforeAttempt);
  // One of this attempt is a verification that a message overtook.
  const failed = run.verifications.findLast(({ attempt }) => attempt < run.attempt);
  const inherited = inheritedEvidence(run);
  return [
    `# Objective\n\n${run.contract.objective}`,
    ...contractSections(run.contract),
    ...toolSections(run),
    section(
      "Your notes from earlier attempts",
      notes.map(({ kind, text, reason }) => `${kind}: ${text}${reason ? ` (${reason})` : ""}`),
    ),
    section("What people answered and denied in earlier attempts", earlierAnswers(run)),
    section("Progress, as Belay measured it", earlierProgress(run)),
    forkSection(run),
    failed && failureSection(failed),
    inherited && failureSection(inherited).replace("# Attempt", "# The parent's attempt"),
    `This is attempt ${run.attempt} of ${run.contract.budget.attempts}. The run may take ${run.contract.budget.turns} turns in all.`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

function subagentBrief(run: RunState, task: string): string {
  const { contract } = run;
  return [
    `# Your task\n\nYou are a subagent. Do only this task, then call finish with a summary for the agent who gave it to you.\n\n${task}`,
    `# The objective that it serves\n\n${contract.objective}`,
    ...contractSections(contract),
    ...toolSections(run),
    forkSection(run),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function toolSections(run: RunState): string[] {
  const earlier = run.effects.slice(0, run.effectsBeforeAttempt).filter(mayHaveHappened);
  return [
    section("Policy on tool calls", policySummary(run)),
    section(
      "Effects of earlier attempts, which must not be sent again",
      earlier.map(({ tool, args, state }) => `${tool} ${boundText(JSON.stringify(args), EFFECT_BYTES)}: ${state}`),
    ),
    section(
      "Tools that are not available",
      Object.entries(run.unavailable).map(([name, problem]) => `${name}: ${problem}`),
    ),
  ];
}

function contractSections(contract: Contract): string[] {
  const { workspace, scope, constraints, acceptance, approvalRequired, budget } = contract;
  const listing = (lead: string, items: string[]): string[] =>
    items.length > 0 ? [`${lead}: ${items.join(", ")}`] : [];
  return [
    section("Workspace", [
      ...(workspace.setup ? [`This set-up has been run: ${workspace.setup}`] : []),
      ...workspace.services.map(({ name, run }) => `The service "${name}" runs on the sandbox's loopback: ${run}`),
      workspace.network.length > 0
        ? `Commands can reach only: ${workspace.network.join(", ")}`
        : "Commands have no network.",
      ...listing("Your commands together may use at most", describeLimits(workspace.limits)),
    ]),
    section("Scope", [...listing("Change only these paths", scope.paths), ...scope.sentences]),
    section("Constraints", [
      ...listing("Do not change these paths", constraints.protect),
      ...constraints.sentences,
      ...(budget.deletedFiles === undefined
        ? []
        : [`The run stops if you delete more than ${budget.deletedFiles} files.`]),
    ]),
    section("Acceptance", [
      ...ladderOf(contract).map(demandOf),
      ...acceptance.sentences,
      "Add tests freely. Existing tests, runner settings and scripts must also pass as they were, unless the scope names their exact path.",
    ]),
    section("What needs a person's approval", [
      ...listing("These commands", approvalRequired.commands),
      ...listing("Changes to these paths", [...approvalRequired.paths, ...approvalRequired.pathsOnce]),
      ...listing("These tools", approvalRequired.tools),
      ...approvalRequired.sentences.map((sentence) => `${sentence} (If you do this, record it as a decision.)`),
    ]),
  ];
}

function section(title: string, items: string[]): string {
  return items.length > 0 ? `# ${title}\n\n${items.map((item) => `- ${item}`).join("\n")}` : "";
}

function demandOf(rung: Rung): string {
  const { name } = rung.check;
  if (rung.kind === "declared") return `The check "${name}" must pass: ${describeRung(rung)}`;
  // Its command may hold what it expects, so that is hidden with its files.
  if (isHidden(rung.check)) return `The hidden check "${name}" must pass. You cannot see or run it.`;
  const { run, failsBefore, knownFailures } = rung.check;
  return [
    `The check "${name}" must pass: ${run}`,
    ...(failsBefore ? ["One of its tests must fail without your change. Add one if none does."] : []),
    ...(knownFailures.length > 0 ? [`These tests may keep failing: ${knownFailures.join(", ")}`] : []),
  ].join("\n  ");
}

const BREACHES: Record<Violation["clause"], string> = {
  scope: "is outside the scope and was changed. Put it back as it was.",
  protect: "is protected and was changed. Put it back as it was.",
  symlink: "is a symlink that leads out of the workspace. Remove it.",
};

function failureSection({ attempt, violations, setup, checks, rulings }: Verification): string {
  return [
    `# Attempt ${attempt} failed verification\n\nIts changes are still in the workspace. Fix the cause, then finish again.`,
    ...violations.slice(0, MAX_LISTED).map(({ path, clause }) => `${path} ${BREACHES[clause]}`),
    ...(setup && !succeeded(setup) ? [`Set-up ${endingOf(setup)} on your result.\n${quoted(setup.output)}`] : []),
    ...checks.filter(({ status }) => status === "failed").map(failedCheck),
    ...rulings
      .filter(({ decision }) => decision === "rejected")
      .map(({ sentence, reason }) => `## A judge rejected "${sentence}"\n${reason}`),
  ].join("\n\n");
}

function failedCheck(result: CheckResult): string {
  const { name, hidden, reason, tests, outcome } = result;
  if (hidden)
    return `## The hidden check "${name}" failed\nSolve the objective in general, not only for the cases you can see.`;
  return [
    `## The check "${name}" failed`,
    `${reason}${tests ? ` Tests: ${formatTests(tests)}.` : ""}`,
    ...detailsOf(result)
      .slice(0, MAX_LISTED)
      .map((line) => `- ${line}`),
    ...(outcome ? [quoted(outcome.output)] : []),
  ].join("\n");
}

function quoted(output: string): string {
  return `<output>\n${boundText(output, EVIDENCE_BYTES_PER_CHECK)}\n</output>`;
}
