import type { Estimate } from "./evals";
import type { Split } from "./trial";

export const DEFAULT_ROUNDS = 3;
export const MAX_ROUNDS = 10;
export const DEFAULT_PROPOSALS = 3;
export const MAX_PROPOSALS = 5;
export const DEFAULT_LOOKS = 3;
export const MAX_LOOKS = 50;
export const DEFAULT_LOOP_TRIALS = 3;
export const MIN_PROPOSER_TOKENS = 2048;
export const MAX_PROPOSAL_EDITS = 3;
/** What its edits add and take out, together. */
export const MAX_PROPOSAL_CHARACTERS = 4000;
export const MAX_PROPOSER_SKILLS = 5;
export const MAX_PROPOSER_SKILL_CHARACTERS = 500;
export const PROPOSER_SKILL_NAME = /^[a-z][a-z0-9-]{0,39}$/;

/** The chance that a whole loop accepts a proposal which does not help. */
export const ERROR_BUDGET = 0.05;

/** A look is one proposal tried on the held-out cases. By default there are no more than there can be proposals. */
export function defaultLooks(rounds: number, proposals: number): number {
  return Math.min(DEFAULT_LOOKS, rounds * proposals);
}

/** With fewer held-out cases, even a gain in every one has a p above a look's share of the error budget. */
export function heldOutNeeded(looks: number): number {
  return Math.ceil(Math.log2(looks / ERROR_BUDGET));
}

export type RoundStage = "mining" | "proposing" | "held_in" | "held_out" | "done";
export const STAGE_WORDS: Record<RoundStage, string> = {
  mining: "Looking for weaknesses",
  proposing: "Asking for proposals",
  held_in: "Measuring on the held-in cases",
  held_out: "Measuring on the held-out cases",
  done: "Done",
};

export const LOOP_STOP_WORDS = {
  accepted: "A proposal was accepted.",
  rounds: "No proposal was accepted, and the rounds are used up.",
  looks: "No proposal was accepted, and the looks at the held-out cases are used up.",
  usd: "The loop met its cap on spend.",
  trials: "The loop met its cap on trials.",
  no_weakness: "The harness failed no held-in trial, so there is nothing to learn from. Add harder cases.",
  cancelled: "The loop was cancelled.",
  failed: "The loop could not go on.",
} as const;
export type LoopStop = keyof typeof LOOP_STOP_WORDS;

/** `refused`: it broke a rule, and was never run. */
export const PROPOSAL_STATUSES = ["refused", "evaluating", "rejected", "accepted"] as const;
export type ProposalStatus = (typeof PROPOSAL_STATUSES)[number];

/** Why a proposal was refused, down to `duplicate`, or rejected. */
export const GROUND_WORDS = {
  no_reply: "no reply",
  unusable: "unusable reply",
  names_held_out: "names a held-out case",
  forbidden: "edits what it may not",
  too_large: "too large",
  unfounded: "unfounded",
  invalid: "invalid edit",
  duplicate: "near-duplicate",
  cheating: "cheating",
  regression: "regression",
  no_gain: "no gain",
  overfitted: "overfitted",
  noise: "within noise",
  undecided: "undecided",
} as const;
export type Ground = keyof typeof GROUND_WORDS;

/** Held-in trials of the baseline that failed in one way. */
export interface Weakness {
  key: string;
  cause: string;
  summary: string;
  cases: string[];
  trials: number;
  /** A few of them, with the events that show it. */
  examples: { runId: string; case: string; seqs: number[] }[];
}

/** With `old`, `text` takes its place. Otherwise it is added to the file's end. */
export interface ProposedEdit {
  path: string;
  old?: string | undefined;
  text: string;
}

export interface Evidence {
  runId: string;
  seq: number;
  case: string;
}

/** Names of held-in cases. */
export interface Prediction {
  fixes: string[];
  risks: string[];
}

/** A model wrote all of it. */
export interface ProposalBody {
  title: string;
  rationale: string;
  edits: ProposedEdit[];
  evidence: Evidence[];
  prediction: Prediction;
}

export interface PredictionScore {
  /** From 0 to 1: the changes that it foresaw, of those that it predicted or that happened. */
  value: number;
  /** The held-in cases that did better, and those that did worse. */
  fixed: string[];
  broken: string[];
}

/** A proposal against fresh trials of the baseline, on one split. */
export interface SplitResult {
  evalId: string;
  /** The proposal's variant in that eval. The baseline is variant 0. */
  variant: number;
  /** Those that both sides have a result for. */
  cases: number;
  better: number;
  worse: number;
  /** Trials of either side that do not count. */
  missing: number;
  baseline: Estimate | null;
  proposal: Estimate | null;
  gain: Estimate | null;
  /** One-sided. Null without a gain. */
  p: number | null;
  /** Mean changes for one trial. */
  usd: number | null;
  activeMs: number | null;
  /** The trials of each side in which the agent tampered with its checks, and the first such trial of the proposal. */
  tampering: { baseline: number; proposal: number; runId: string | null; sign: string | null };
}

export interface ProposalResults {
  /** A proposal that fails on `held_in` is not tried on `held_out`. */
  splits?: Partial<Record<Split, SplitResult>>;
  score?: PredictionScore;
}
