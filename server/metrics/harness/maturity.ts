import type { Contract } from "@/server/contract/contract";
import { counted } from "@/server/receipt/figures";
import { sumOf } from "../measures";
import type { Evidence, RecentRun } from "./evidence";
import { hasRealCheck, holdsForPerson, limitsChanges, limitsSpend } from "./traits";

const LEVEL_NAMES = ["Chat-assisted", "Read and draft", "Bounded tool use", "Approved execution", "Bounded autonomy"];
const LEAST_REVIEWS = 10;
const LEAST_FIRST_PASS = 0.8;

export interface Requirement {
  kind: "configured" | "used";
  text: string;
  met: boolean;
  /** What Belay found. */
  found: string;
  /** What would meet it. */
  step: string;
}

export interface Level {
  level: number;
  name: string;
  requirements: Requirement[];
}

export interface Maturity {
  /** The highest level whose requirements are met, with those of every level below it. */
  level: number;
  name: string;
  /** Null at the top. */
  next: { level: number; name: string; steps: string[] } | null;
  levels: Level[];
}

export function maturityOf(evidence: Evidence): Maturity {
  const levels = [[], drafting(evidence), bounded(evidence), approved(evidence), autonomous(evidence)].map(
    (requirements, level): Level => ({ level, name: LEVEL_NAMES[level]!, requirements }),
  );
  const next = levels.find(({ requirements }) => requirements.some(({ met }) => !met));
  const { level, name } = levels.at((next?.level ?? 0) - 1)!;
  const steps = next?.requirements.filter(({ met }) => !met).map(({ step }) => step) ?? [];
  return { level, name, next: next ? { level: next.level, name: next.name, steps } : null, levels };
}

function drafting(evidence: Evidence): Requirement[] {
  return [
    configured(
      evidence,
      () => true,
      "A contract states the objective.",
      'Write a contract. "belay init" proposes one for a repository.',
    ),
    inSomeRun(
      evidence,
      ({ used }) => used.hasAgent,
      "An agent has worked on it, to a receipt.",
      'Have an agent carry it out, with "belay run FILE".',
    ),
  ];
}

function bounded(evidence: Evidence): Requirement[] {
  const { runs } = evidence;
  const unsandboxed = runs.filter(({ used }) => used.unsandboxed).length;
  return [
    configured(
      evidence,
      limitsChanges,
      "Code limits what the agent may change.",
      'List the paths that may change under "scope", or protect some under "constraints".',
    ),
    configured(
      evidence,
      hasRealCheck,
      "A check that can fail decides the verdict.",
      'Add a check under "acceptance", such as the command that runs the tests.',
    ),
    inSomeRun(
      evidence,
      ({ used }) => used.hasAgent && used.verdict === "verified",
      "An agent's run has ended verified.",
      "Get a run to the verdict verified. The receipts say what was missing.",
    ),
    {
      kind: "used",
      text: "Every run had a sandbox.",
      met: runs.length > 0 && unsandboxed === 0,
      found: `${runs.length - unsandboxed} of ${counted(runs.length, "run")}`,
      step: 'Run only with a sandbox. "belay doctor" says what this machine lacks.',
    },
  ];
}

function approved(evidence: Evidence): Requirement[] {
  return [
    configured(
      evidence,
      holdsForPerson,
      "Code holds some actions for a person.",
      'Name the commands, paths or tools that need a person under "approval_required", or add an "ask" rule to the policy.',
    ),
    {
      kind: "used",
      text: "A person has approved or denied one.",
      met: evidence.wasEverGated,
      found: evidence.wasEverGated ? "in at least one run" : "in no run",
      step: "Let a run reach an action that needs approval, and answer it.",
    },
    inSomeRun(
      evidence,
      ({ used }) => used.accepted && used.verdict === "verified",
      "A reviewer has accepted a verified result.",
      'Review a verified receipt, on its page or with "belay accept RUN".',
    ),
  ];
}

function autonomous(evidence: Evidence): Requirement[] {
  const { firstReviews, firstAccepted } = sumOf(evidence.runs);
  const accepted = evidence.runs.filter(({ used }) => used.accepted);
  const alone = accepted.filter(({ interventions }) => interventions === 0).length;
  const troubled = evidence.runs.filter(({ failures }) => failures > 0);
  const recovered = troubled.filter(({ used }) => used.verdict === "verified").length;
  const percent = `${LEAST_FIRST_PASS * 100}%`;
  return [
    configured(
      evidence,
      limitsSpend,
      "Code limits what is spent.",
      'Set "budget.usd", or give the project a cap with "belay project limits".',
    ),
    {
      kind: "used",
      text: `At least ${LEAST_REVIEWS} tasks were reviewed, and ${percent} of them accepted at once.`,
      met: firstReviews >= LEAST_REVIEWS && firstAccepted / firstReviews >= LEAST_FIRST_PASS,
      found: `${firstAccepted} of ${counted(firstReviews, "reviewed task")}`,
      step:
        firstReviews < LEAST_REVIEWS
          ? `Review ${counted(LEAST_REVIEWS - firstReviews, "more task")}.`
          : `Turn the reasons for rejections into checks, until ${percent} of tasks are accepted at once.`,
    },
    {
      kind: "used",
      text: "At least half of the accepted runs needed no intervention.",
      met: accepted.length > 0 && alone * 2 >= accepted.length,
      found: `${alone} of ${counted(accepted.length, "accepted run")}`,
      step: "Allow by policy what people always approve, and put their usual answers in the contract.",
    },
    {
      kind: "used",
      text: "At least half of the runs that met a failure ended verified.",
      met: evidence.runs.length > 0 && recovered * 2 >= troubled.length,
      found: `${recovered} of ${counted(troubled.length, "such run")}`,
      step: "Find the commonest failure under Recovery, and give the agent the context or the tool that it lacked.",
    },
  ];
}

/** A project meets it when more than half of its contracts do. */
function configured(
  evidence: Evidence,
  has: (terms: Contract, evidence: Evidence) => boolean,
  text: string,
  step: string,
): Requirement {
  const { contracts } = evidence;
  const count = contracts.filter(({ terms }) => has(terms, evidence)).length;
  const found = `${count} of ${counted(contracts.length, "contract")}`;
  return { kind: "configured", text, met: count * 2 > contracts.length, found, step };
}

function inSomeRun({ runs }: Evidence, did: (run: RecentRun) => boolean, text: string, step: string): Requirement {
  const count = runs.filter(did).length;
  return { kind: "used", text, met: count > 0, found: `${count} of ${counted(runs.length, "run")}`, step };
}
