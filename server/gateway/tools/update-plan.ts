import { failureIn } from "@/server/run/fold-plan";
import { describePlan, type PlanStep } from "@/server/run/plan";
import { stepsIn } from "@/server/run/plan-approval";
import { placeSteps, stepLine } from "@/server/run/plan-graph";
import { planInputSchema, readPlan } from "@/server/run/plan-input";
import { approvalOf } from "@/server/run/state";
import { defineTool, type Tool } from "../tool";

export const updatePlanTool: Tool = defineTool({
  name: "update_plan",
  description:
    "Keep a plan for work of several steps; people watch it. Send all the steps to set or revise it. To report progress, send only the id and status of the steps that moved. A step cannot start until those it needs are done or skipped.",
  risk: "reversible",
  target: "plan",
  input: planInputSchema,
  complete(input, { plan, attempt }) {
    const read = readPlan(plan?.steps ?? [], input, plan !== null && failureIn(plan, attempt) !== undefined);
    return read.ok ? { ok: true, args: { ...input, steps: read.steps } } : read;
  },
  async run(args, { recorder: { run } }) {
    const steps = stepsIn(args);
    const call = run.openCalls.find(({ name }) => name === "update_plan");
    const approval = call && approvalOf(run, call);
    const approvedBy = approval?.request.kind === "plan" ? approval.answer?.by : undefined;
    const lead = approvedBy ? `${approvedBy.name} approved the plan` : "The plan";
    return {
      ok: true,
      output: [`${lead}: ${describePlan(steps)}.`, ...placeSteps(steps).map(stepLine)].join("\n"),
      notes: adviceOn(steps),
      events: [{ type: "plan.updated", steps, reason: args.reason || undefined, approvedBy }],
    };
  },
});

function adviceOn(steps: PlanStep[]): string[] {
  if (!steps.some(({ status }) => status === "failed")) return [];
  return ['A step has failed, and what needs it cannot start. Try it again, or revise the steps and give a "reason".'];
}
