import type { Contract } from "@/server/contract/contract";
import { describeRung, isHidden, ladderOf, type Rung } from "@/server/contract/ladder";
import { describeLimits } from "@/server/contract/limits";
import { taskOf } from "@/server/run/children";
import type { RunState } from "@/server/run/state";
import { paragraphs, section, type Part } from "../part";

export const CONTRACT: Part = {
  name: "contract",
  title: "Contract",
  cut: "never",
  text: (run) => paragraphs([objective(run), ...contractSections(run.contract)]),
};

function objective(run: RunState): string {
  const { contract } = run;
  const task = taskOf(run);
  if (task === undefined) return `# Objective\n\n${contract.objective}`;
  return paragraphs([
    `# Your task\n\nYou are a subagent. Do only this task, then call finish with a summary for the agent who gave it to you.\n\n${task}`,
    `# The objective that it serves\n\n${contract.objective}`,
  ]);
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
  ].join("\n");
}
