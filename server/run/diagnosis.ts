import type { RunState } from "./state";

export const CAUSES = [
  "unclear_contract",
  "missing_context",
  "wrong_tool",
  "missing_guardrail",
  "weak_verification",
  "lost_state",
  "bad_recovery",
  "too_thin",
] as const;

/** `infrastructure` is no failure of the agent or its harness, and is counted apart from the eight causes. */
export const FINDINGS = [...CAUSES, "infrastructure"] as const;
export type Cause = (typeof FINDINGS)[number];

export const CAUSE_WORDS: Record<Cause, string> = {
  unclear_contract: "Unclear contract",
  missing_context: "Missing context",
  wrong_tool: "Wrong tool",
  missing_guardrail: "Missing guardrail",
  weak_verification: "Weak verification",
  lost_state: "Lost state",
  bad_recovery: "Bad recovery",
  too_thin: "Too thin to tell",
  infrastructure: "Not the agent's failure",
};

export const CAUSE_MEANINGS: Record<Cause, string> = {
  unclear_contract: "The contract left something open, or asked for things that conflict.",
  missing_context: "The agent needed something that it was not given and did not find.",
  wrong_tool: "The agent reached for a tool that is not there, or called one wrongly.",
  missing_guardrail: "The agent did something that nothing stopped until the end.",
  weak_verification: "The work was taken for done on too little evidence.",
  lost_state: "The agent lost what it had already learnt or done.",
  bad_recovery: "The agent saw a failure, and what it did next could not help.",
  too_thin: "The journal shows that the run failed, and not why.",
  infrastructure: "A provider, the set-up, a cancel or an unanswered gate ended the run.",
};

/** `work` is a run that someone started, `part` a subagent, candidate or stage of one, and `trial` a held-in trial. */
export const SCOPES = ["work", "part", "trial"] as const;
export type Scope = (typeof SCOPES)[number];

/** Which runs a project's labeller labels unasked: those too thin for the rules, all, or none. */
export const LABELLED_RUNS = ["thin", "all", "request"] as const;
export type LabelledRuns = (typeof LABELLED_RUNS)[number];
export const LABELLED_WORDS: Record<LabelledRuns, string> = {
  thin: "Runs too thin for the rules",
  all: "All failed runs",
  request: "Runs on request",
};
export const DEFAULT_LABEL_USD = 0.1;
export const MAX_LABELLER_SCRIPT = 65_536;

/** How a run came to need a diagnosis. Only a trial needs one for being `unverified`. */
export type Failure = "failed" | "stopped" | "unverified" | "rejected" | "reverted";

/** Undefined for a run that has not finished, that did not fail, or that is a held-out trial. */
export function failureOf(run: RunState): Failure | undefined {
  const { finished, outcomes, trial, parent, review, audit, deliveries } = run;
  const verdict = outcomes.at(-1)?.verdict;
  if (!finished || trial?.split === "held_out") return undefined;
  if (verdict === "failed" || verdict === "stopped") return verdict;
  if (review?.decision === "rejected" || audit?.decision === "rejected") return "rejected";
  if (deliveries.some(({ ask, reverted }) => ask.kind === "result" && reverted)) return "reverted";
  return verdict === "unverified" && trial && !parent ? verdict : undefined;
}

export interface Citation {
  seq: number;
  why: string;
}

/** Something that the failure was about. A signature leaves out what differs from task to task, and these keep it. */
export interface Subject {
  kind: "path" | "command" | "tool" | "check" | "rule";
  name: string;
}

/** What runs of a pattern may have in common: a subject of their failures, or something that they ran with. */
export interface Trait {
  kind: Subject["kind"] | "contract" | "agent" | "harness";
  name: string;
}

export type Labeller =
  { kind: "rules" } | { kind: "model"; model: string; scripted: boolean } | { kind: "person"; name: string };

export interface Diagnosis {
  cause: Cause;
  /** A few words that are the same wherever this failure comes again. */
  signature: string;
  /** One sentence. It tells no more of a hidden check than the agent was told. */
  summary: string;
  /** In the order of the journal, and never empty. */
  citations: Citation[];
  subjects: Subject[];
  labelledBy: Labeller;
  /** The stage or candidate whose diagnosis this repeats. */
  fromRunId?: string | undefined;
}

export function describeLabeller(by: Labeller): string {
  if (by.kind === "rules") return "by rule";
  if (by.kind === "person") return `corrected by ${by.name}`;
  return `model-labelled by ${by.model}${by.scripted ? " (scripted)" : ""}`;
}

/** How many of some runs have a label that no rule made. `scripted` are among `model`. */
export interface LabelCounts {
  model: number;
  scripted: number;
  person: number;
}

export function describeLabels({ model, scripted, person }: LabelCounts): string {
  const byModel = model > 0 && `${model} model-labelled${scripted > 0 ? ` (${scripted} scripted)` : ""}`;
  return [byModel, person > 0 && `${person} corrected by a person`].filter(Boolean).join(", ");
}

export function totalOf(counts: { runs: number; labels: LabelCounts }[]): { runs: number; labels: LabelCounts } {
  const sum = (read: (count: (typeof counts)[number]) => number): number =>
    counts.reduce((total, count) => total + read(count), 0);
  const of = (kind: keyof LabelCounts): number => sum(({ labels }) => labels[kind]);
  return {
    runs: sum(({ runs }) => runs),
    labels: { model: of("model"), scripted: of("scripted"), person: of("person") },
  };
}

export function describeWaiting(runs: number): string {
  return `${runs} ${runs === 1 ? "run is" : "runs are"} still to be diagnosed, and missing here.`;
}
