import { boundText } from "@/server/base/bounded-text";
import type { Contract } from "@/server/contract/contract";
import { formatTests } from "@/server/receipt/figures";
import type { CheckResult } from "@/server/run/records";
import type { RunState, Verification } from "@/server/run/state";
import { endingOf, succeeded } from "@/server/run/stops";

const EVIDENCE_BYTES_PER_CHECK = 8000;

/** What an attempt starts from: the whole contract, the agent's notes and the last evidence. */
export function briefOf(run: RunState): string {
  const notes = run.memories.slice(0, run.memoriesBeforeAttempt);
  const failed = run.verifications.at(-1);
  return [
    `# Objective\n\n${run.contract.objective}`,
    ...contractSections(run.contract),
    section(
      "Your notes from earlier attempts",
      notes.map(({ kind, text, reason }) => `${kind}: ${text}${reason ? ` (${reason})` : ""}`),
    ),
    failed && failureSection(failed),
    `This is attempt ${run.attempt} of ${run.contract.budget.attempts}. The run may take ${run.contract.budget.turns} turns in all.`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

function contractSections({ workspace, scope, constraints, acceptance, approvalRequired }: Contract): string[] {
  const listing = (lead: string, items: string[]): string[] =>
    items.length > 0 ? [`${lead}: ${items.join(", ")}`] : [];
  return [
    section("Workspace", [
      ...(workspace.setup ? [`This set-up has been run: ${workspace.setup}`] : []),
      workspace.network.length > 0
        ? `Commands can reach only: ${workspace.network.join(", ")}`
        : "Commands have no network.",
    ]),
    section("Scope", [...listing("Change only these paths", scope.paths), ...scope.sentences]),
    section("Constraints", [...listing("Do not change these paths", constraints.protect), ...constraints.sentences]),
    section("Acceptance", [
      ...acceptance.checks.map(({ name, run }) => `The check "${name}" must pass: ${run}`),
      ...acceptance.sentences,
    ]),
    section("What needs a person's approval", [
      ...listing("These commands", approvalRequired.commands),
      ...listing("Changes to these paths", approvalRequired.paths),
      ...listing("These tools", approvalRequired.tools),
      ...approvalRequired.sentences.map((sentence) => `${sentence} (If you do this, record it as a decision.)`),
    ]),
  ];
}

function section(title: string, items: string[]): string {
  return items.length > 0 ? `# ${title}\n\n${items.map((item) => `- ${item}`).join("\n")}` : "";
}

function failureSection({ attempt, violations, setup, checks }: Verification): string {
  const causes = { scope: "is outside the scope", protect: "is protected" } as const;
  return [
    `# Attempt ${attempt} failed verification\n\nIts changes are still in the workspace. Fix the cause, then finish again.`,
    ...violations
      .slice(0, 100)
      .map(({ path, clause }) => `${path} ${causes[clause]} and was changed. Put it back as it was.`),
    ...(setup && !succeeded(setup) ? [`Set-up ${endingOf(setup)} on your result.\n${quoted(setup.output)}`] : []),
    ...checks.filter(({ status }) => status === "failed").map(failedCheck),
  ].join("\n\n");
}

function failedCheck({ name, reason, tests, failures = [], outcome }: CheckResult): string {
  return [
    `## The check "${name}" failed`,
    `${reason}${tests ? ` Tests: ${formatTests(tests)}.` : ""}`,
    ...failures.map((failure) => `- ${failure.name}: ${failure.message}`),
    quoted(outcome.output),
  ].join("\n");
}

function quoted(output: string): string {
  return `<output>\n${boundText(output, EVIDENCE_BYTES_PER_CHECK)}\n</output>`;
}
