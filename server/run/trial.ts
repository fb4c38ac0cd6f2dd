import { z } from "zod";

export const SPLITS = ["held_in", "held_out"] as const;
export type Split = (typeof SPLITS)[number];

/** Marks a run as one trial of an eval, or as the child of one. Its result is measured, and goes nowhere. */
export const trialSchema = z.object({
  evalId: z.string(),
  case: z.string(),
  /** Whatever proposes changes to the harness must not read a run that is `held_out`. */
  split: z.enum(SPLITS),
});
export type Trial = z.infer<typeof trialSchema>;
