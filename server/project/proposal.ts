import { stringify } from "yaml";
import { oneLine } from "@/server/base/visible";
import { DEFAULTS_FILE } from "@/server/contract/project-defaults";
import type { TriedCheck, Tryout } from "@/server/run/tryout";
import type { DetectedCheck, ProjectCommands } from "./commands";

/** What a repository's manifests call for, and what that did on its untouched base. */
export interface Proposal {
  source: string;
  commands: ProjectCommands;
  /** Null when there was nothing to run. */
  tried: Tryout | null;
}

export interface Choices {
  agent?: Record<string, string> | undefined;
  /** By the name of the check. The default is every test that fails today. */
  knownFailures?: Map<string, string[]> | undefined;
}

/** A check that a run could never pass, or would fail for work that is not its own. */
export interface LeftOut {
  name: string;
  reason: string;
}

const HEADING = [
  `# The terms of work in this repository. Give each run its own objective: belay run "fix the rounding bug"`,
  `# After a change to this file, try it: belay check --try ${DEFAULTS_FILE}`,
];
const OBJECTIVE = "Make the checks pass, and change nothing else.";

/** The contract that `belay init` writes. */
export function proposedContract(proposal: Proposal, choices: Choices = {}): string {
  const { source, commands } = proposal;
  const items = commands.checks.flatMap((check) => checkLines(check, proposal, choices));
  const hasChecks = commands.checks.length > leftOutOf(proposal).length;
  return [
    ...HEADING,
    ...lines({ objective: OBJECTIVE, workspace: { source, setup: commands.setup } }),
    ...lines({ constraints: [{ protect: [DEFAULTS_FILE] }] }),
    ...(hasChecks ? [] : ["# With no check, no run can be verified. Give the command that tests this project."]),
    hasChecks ? "acceptance:" : "# acceptance:",
    ...(items.length > 0 ? items : commented(lines([{ name: "tests", run: "./run-tests" }]))).map(
      (line) => `  ${line}`,
    ),
    ...(choices.agent
      ? lines({ agent: choices.agent })
      : ["# Without an agent, BELAY_MODEL names the model.", ...commented(lines({ agent: { acp: "claude-code" } }))]),
    "",
  ].join("\n");
}

export function leftOutOf({ commands, tried }: Proposal): LeftOut[] {
  return commands.checks.flatMap((check) => {
    const reason = whyLeftOut(check, resultOf(check, tried));
    return reason === undefined ? [] : [{ name: check.name, reason }];
  });
}

/** The tests that fail today, in the checks that stay. */
export function failingToday(proposal: Proposal): Map<string, string[]> {
  const out = leftOutOf(proposal).map(({ name }) => name);
  const failing = (proposal.tried?.checks ?? []).filter(
    ({ name, failingTests }) => failingTests.length > 0 && !out.includes(name),
  );
  return new Map(failing.map(({ name, failingTests }) => [name, failingTests]));
}

/** Whether set-up succeeded, and a check is left that can verify a run. */
export function isWorkable(proposal: Proposal): boolean {
  const { commands, tried } = proposal;
  return tried?.setup?.succeeded !== false && !tried?.timedOut && commands.checks.length > leftOutOf(proposal).length;
}

function checkLines(check: DetectedCheck, proposal: Proposal, { knownFailures }: Choices): string[] {
  const result = resultOf(check, proposal.tried);
  const { stage, ...rest } = check;
  const item = { ...rest, stage: stage === "unit" ? undefined : stage };
  const reason = whyLeftOut(check, result);
  if (reason !== undefined) return [`# Left out. ${oneLine(reason)}`, ...commented(lines([item]))];

  const known = (knownFailures ?? failingToday(proposal)).get(check.name) ?? [];
  const isExcused = known.length > 0 && known.length === result?.failingTests.length;
  const remarks = [
    ...(known.length > 0 ? ["# These fail today, and may go on failing. Remove one to make a run fix it."] : []),
    ...(result?.status === "failed" && !isExcused ? ["# It fails today, so a run must make it pass."] : []),
  ];
  return [...remarks, ...lines([{ ...item, known_failures: known.length > 0 ? known : undefined }])];
}

/** Failing tests and a failing build stay: without them a run would be verified too easily. */
function whyLeftOut({ stage, build }: DetectedCheck, result: TriedCheck | undefined): string | undefined {
  switch (result?.status) {
    case "cannot_run":
      return `It cannot run. ${result.reason ?? ""}`.trim();
    case "no_evidence":
      return `It gives no evidence. ${result.reason ?? ""}`.trim();
    case "failed":
      return build || (stage !== "syntax" && stage !== "types") ? undefined : "It fails today.";
    default:
      return undefined;
  }
}

function resultOf({ name }: DetectedCheck, tried: Tryout | null): TriedCheck | undefined {
  return tried?.checks.find((each) => each.name === name);
}

function lines(value: unknown): string[] {
  return stringify(value, { lineWidth: 0 }).trimEnd().split("\n");
}

function commented(block: string[]): string[] {
  return block.map((line) => `# ${line}`);
}
