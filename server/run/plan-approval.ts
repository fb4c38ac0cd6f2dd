import type { Args } from "@/server/contract/tools";
import { hasSameSteps, planStepSchema, type PlanStep } from "./plan";
import type { RunState } from "./state";

export const PLAN_RULE = "approval_required: plan";

/** A subagent works to its parent's plan, since nothing can be delegated before that is approved. */
export function needsApprovedPlan({ contract, rollback, parent }: RunState): boolean {
  return contract.approvalRequired.plan === true && !rollback && parent?.role !== "subagent";
}

export function lacksApprovedPlan(run: RunState): boolean {
  return needsApprovedPlan(run) && !run.plan?.revisions.at(-1)?.approvedBy;
}

/** Why a person has to see these steps. Undefined when nobody has to, as for mere progress. */
export function whyPlanIsHeld(run: RunState, steps: PlanStep[]): string | undefined {
  if (lacksApprovedPlan(run)) return "The contract requires an approved plan before anything is changed.";
  if (!needsApprovedPlan(run) || hasSameSteps(run.plan?.steps ?? [], steps)) return undefined;
  return "The steps differ from the approved plan. If you deny them, that plan stands.";
}

/** The steps of a call that the gateway has validated. */
export function stepsIn(args: Args): PlanStep[] {
  return planStepSchema.array().safeParse(args.steps).data ?? [];
}
