import { z } from "zod";
import { budgetSchema, type Budget } from "@/server/contract/contract";
import type { HoldMark } from "./holds";
import type { Actor } from "./records";

export const MAX_MESSAGE_CHARACTERS = 8000;

/** New values for some of a run's budgets. */
export const raisedBudgetSchema = budgetSchema.partial();
export type RaisedBudget = z.infer<typeof raisedBudgetSchema>;

/** What a person said to the agent. */
export interface PersonMessage {
  by: Actor;
  text: string;
  at: string;
  /** Replies that the model had given by then. It has read the message once it has given another. */
  afterTurn: number;
}

export interface Raise {
  by: Actor;
  at: string;
  budget: keyof Budget;
  from: number;
  to: number;
}

export interface Pause {
  by: Actor;
  reason?: string | undefined;
  /** Absent for a pause of this run alone. */
  hold?: HoldMark | undefined;
}

/** A budget's name as a contract writes it, such as `deleted_files`. */
export function writtenName(budget: string): string {
  return budget.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);
}

/** The budget whose end is this stop reason, if any is. */
export function budgetBehind(reason: string): keyof Budget | undefined {
  const name = reason === "stalled" ? "stalled_attempts" : reason;
  return budgetSchema.keyof().options.find((budget) => writtenName(budget) === name);
}

/** Such as "turns to 300, usd to 10". */
export function describeRaised(raised: RaisedBudget): string {
  return Object.entries(raised)
    .map(([budget, to]) => `${writtenName(budget)} to ${to}`)
    .join(", ");
}
