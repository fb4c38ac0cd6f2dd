import type { Args } from "@/server/contract/tools";
import { hasSameSteps, planStepSchema, type PlanStep } from "./plan";
import type { RunState } from "./state";

export const PLAN_RULE = "approval_required: plan";

/** The contract wants an approved plan, and the run has none. */
export function lacksApprovedPlan({ contract, plan, rollback }: RunState): boolean {
  return contract.approvalRequired.plan === true && !rollback && !plan?.revisions.at(-1)?.approvedBy;
}

/** Why a person has to see these steps. Undefined when nobody has to, as for mere progress. */
export function whyPlanIsHeld(run: RunState, steps: PlanStep[]): string | undefined {
  if (lacksApprovedPlan(run)) return "The contract requires an approved plan before anything is changed.";
  if (!run.contract.approvalRequired.plan || hasSameSteps(run.plan?.steps ?? [], steps)) return undefined;
  return "The steps differ from the approved plan. If you deny them, that plan stands.";
}

/** The steps of a call that the gateway has validated. */
export function stepsIn(args: Args): PlanStep[] {
  return planStepSchema.array().safeParse(args.steps).data ?? [];
}
