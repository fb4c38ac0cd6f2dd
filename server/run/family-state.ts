import type { PlannedChild, Report } from "./child-events";
import type { Actor } from "./records";

export interface Child extends PlannedChild {
  /** The parent's turn and working time when it was planned. */
  turn: number;
  fromMs: number;
  started?: boolean;
  sharesScript?: boolean | undefined;
  ended?: boolean;
  report?: Report;
}

export interface FamilyState {
  children: Child[];
  /** What the children that have reported used of this run's budget. Their own rows book it against the caps. */
  turns: number;
  spentUsd: number;
  /** The cancel that this run owes its children. */
  cancel?: { by: Actor; reason?: string | undefined };
  /** Of a subagent that has called `finish`. */
  summary?: string;
}
