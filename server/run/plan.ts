import { z } from "zod";
import { event } from "./event";
import { actorSchema, type Actor } from "./records";
import { redSchema } from "./test-first";

export const STEP_STATUSES = ["pending", "in_progress", "done", "failed", "skipped"] as const;
export type StepStatus = (typeof STEP_STATUSES)[number];

export const MAX_STEPS = 50;
export const MAX_STEP_CHARACTERS = 300;

export const planStepSchema = z.object({
  id: z.string(),
  text: z.string(),
  status: z.enum(STEP_STATUSES),
  /** The ids of the steps that must be done, or skipped, before this one starts. */
  needs: z.array(z.string()),
});
export type PlanStep = z.infer<typeof planStepSchema>;

export const planEvents = [
  /** The whole plan, in place of the one before. */
  event("plan.updated", {
    steps: z.array(planStepSchema),
    reason: z.string().optional(),
    approvedBy: actorSchema.optional(),
  }),
  event("red.checked", { red: redSchema }),
] as const;

/** What a run that goes on from another's files takes over with them. No approval of a plan is among it. */
export const groundworkFields = { steps: z.array(planStepSchema).optional(), reds: z.array(redSchema).optional() };

/** The plan whenever its steps changed. Progress alone makes no revision. */
export interface PlanRevision {
  seq: number;
  at: string;
  attempt: number;
  /** With the progress that they had when the next revision replaced them. */
  steps: PlanStep[];
  reason?: string | undefined;
  /** The failure that came between the revision before and this one. */
  after?: "failed_step" | "failed_verification" | undefined;
  approvedBy?: Actor | undefined;
}

export interface Plan {
  steps: PlanStep[];
  /** Oldest first. The last one holds `steps`. */
  revisions: PlanRevision[];
  /** The attempt in which it was last updated. */
  attempt: number;
}

/** Whether two plans differ in nothing but progress and the order in which they are listed. */
export function hasSameSteps(one: PlanStep[], other: PlanStep[]): boolean {
  const shapeOf = (steps: PlanStep[]): string =>
    steps
      .map(({ id, text, needs }) => JSON.stringify([id, text, needs.toSorted()]))
      .toSorted()
      .join();
  return shapeOf(one) === shapeOf(other);
}

/** A plan from a flat list, such as an outside agent's own, cut to the limits. */
export function listedSteps(items: { text: string; status: StepStatus }[]): PlanStep[] {
  return items.slice(0, MAX_STEPS).map(({ text, status }, index) => ({
    id: String(index + 1),
    text: Array.from(text.trim().slice(0, MAX_STEP_CHARACTERS * 2))
      .slice(0, MAX_STEP_CHARACTERS)
      .join(""),
    status,
    needs: [],
  }));
}

/** Such as "2 of 5 steps done, 1 failed". */
export function describePlan(steps: PlanStep[]): string {
  const count = (wanted: StepStatus): number => steps.filter(({ status }) => status === wanted).length;
  const others = (["failed", "skipped"] as const).filter(count).map((status) => `, ${count(status)} ${status}`);
  return `${count("done")} of ${steps.length} ${steps.length === 1 ? "step" : "steps"} done${others.join("")}`;
}
