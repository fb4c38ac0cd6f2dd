import type { StageKind } from "@/server/workflow/definition";
import type { Review, Verdict } from "./records";

/** Where any run is, from its start to its end. */
export const PHASES = {
  queued: "Queued",
  working: "Working",
  person: "Needs a person",
  review: "In review",
  delivering: "Delivering",
  done: "Done",
} as const;
export type Phase = keyof typeof PHASES;

export const STARTERS = ["person", "trigger"] as const;
export type Starter = (typeof STARTERS)[number];

/** Of the unfinished runs, of those that await a review, and of the deliveries, the board reads this many each. */
export const MAX_READ = 300;
export const MAX_CARDS = 100;
export const DEFAULT_CARDS = 20;

export interface Card {
  runId: string;
  /** The workflow's name or the contract's. */
  name: string;
  /** Its parameter `title`, or else its objective. */
  title: string;
  isWorkflow: boolean;
  phase: Phase;
  verdict: Verdict | null;
  review: Review["decision"] | null;
  /** The stages at which a workflow is. */
  stages: string[];
  /** Null while it only works, and at its end. */
  waitsFor: string | null;
  /** When it came to this column, as far as that is known. Else when it started. */
  since: string;
  origin: { by: Starter; words: string };
  /** With what its children have spent so far. Null when a price is unknown. */
  usd: number | null;
  /** The path of the dashboard's page on which to act on it. */
  page: string;
}

export interface Column {
  /** A phase, or `stage:NAME`. */
  id: string;
  title: string;
  stage?: { kind?: StageKind | undefined; checksOnly?: boolean | undefined };
  /** Of the runs that were read. It may be more than its cards. */
  count: number;
  /** The longest there first. Under `done`, the newest first. */
  cards: Card[];
}

export interface Board {
  columns: Column[];
  /** There is more open work than the board reads, and the oldest is left out. */
  isPartial: boolean;
}
