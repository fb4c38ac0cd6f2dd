import { boundText } from "@/server/base/bounded-text";
import { oneLine } from "@/server/base/visible";
import { formatTests } from "@/server/receipt/figures";
import { detailsOf, type CheckResult, type Violation } from "@/server/run/evidence";
import type { RunState, Verification } from "@/server/run/state";
import { endingOf, succeeded } from "@/server/run/stops";
import type { CommandOutcome } from "@/server/run/values";
import { verdictOf } from "@/server/run/verdict";
import { bullet, paragraphs, type Part } from "../part";
import { enclosed } from "../untrusted";

const EVIDENCE_BYTES_PER_CHECK = 8000;
const MAX_LISTED = 30;

export const FAILURE: Part = {
  name: "failure",
  title: "Latest failed verification",
  cut: "middle",
  isDurable: true,
  rest: "Run the checks to see the rest.",
  text(run) {
    if (run.delegation) return "";
    // One of this attempt is a verification that a message overtook.
    const failed = run.verifications.findLast(({ attempt }) => attempt < run.attempt);
    const inherited = inheritedEvidence(run);
    return paragraphs([
      failed && failureSection(failed),
      inherited && failureSection(inherited).replace("# Attempt", "# The parent's attempt"),
    ]);
  },
};

/** The parent's last verification, if it failed, until the fork has one of its own. */
function inheritedEvidence({ fork, contract, attempt }: RunState): Verification | undefined {
  const evidence = attempt <= 1 ? fork?.evidence : undefined;
  return evidence && verdictOf(contract, evidence) === "failed" ? evidence : undefined;
}

const BREACHES: Record<Violation["clause"], string> = {
  scope: "is outside the scope and was changed. Put it back as it was.",
  protect: "is protected and was changed. Put it back as it was.",
  symlink: "is a symlink that leads out of the workspace. Remove it.",
};

function failureSection(verification: Verification): string {
  const heading = `# Attempt ${verification.attempt} failed verification`;
  const advice = "Its changes are still in the workspace. Fix the cause, then finish again.";
  return [heading, advice, ...faultsIn(verification)].join("\n\n");
}

type Findings = Pick<Verification, "violations" | "checks" | "rulings"> & { setup?: CommandOutcome | undefined };

/** Each thing that failed, in words for the agent. */
export function faultsIn({ violations, setup, checks, rulings }: Findings): string[] {
  return [
    ...violations.slice(0, MAX_LISTED).map(({ path, clause }) => `${oneLine(path)} ${BREACHES[clause]}`),
    ...(setup && !succeeded(setup) ? [`Set-up ${endingOf(setup)} on your result.\n${quoted(setup.output)}`] : []),
    ...checks.filter(({ status }) => status === "failed").map(failedCheck),
    ...rulings
      .filter(({ decision }) => decision === "rejected")
      .map(({ sentence, reason }) => `## A judge rejected "${sentence}"\n${reason}`),
  ];
}

function failedCheck(result: CheckResult): string {
  const { name, hidden, reason, tests, outcome } = result;
  if (hidden)
    return `## The hidden check "${name}" failed\nSolve the objective in general, not only for the cases you can see.`;
  return [
    `## The check "${name}" failed`,
    `${reason}${tests ? ` Tests: ${formatTests(tests)}.` : ""}`,
    ...detailsOf(result).slice(0, MAX_LISTED).map(bullet),
    ...(outcome ? [quoted(outcome.output)] : []),
  ].join("\n");
}

function quoted(output: string): string {
  return enclosed("output", boundText(output, EVIDENCE_BYTES_PER_CHECK));
}
