import { oneLine } from "@/server/base/visible";
import { failureIn, hasFailedSince } from "@/server/run/fold-plan";
import { lacksApprovedPlan, needsApprovedPlan } from "@/server/run/plan-approval";
import { placeSteps, stepLine } from "@/server/run/plan-graph";
import type { RunState } from "@/server/run/state";
import { describeRed, testFirstChecks, triesAt } from "@/server/run/test-first";
import { paragraphs, section, type Part } from "../part";

const REASONS_TOLD = 3;
const LINE_CHARACTERS = 300;

export const PLAN: Part = { name: "plan", title: "Plan", cut: "middle", isDurable: true, text: planSection };

export const ORDER_OF_WORK: Part = {
  name: "order",
  title: "Order of work",
  cut: "never",
  text: (run) => section("The order of your work", [...approvalRules(run), ...testFirstRules(run)]),
};

export const JOBS: Part = {
  name: "jobs",
  title: "Background jobs",
  cut: "start",
  text: ({ jobs }) =>
    section(
      "Your background jobs that still run",
      jobs.filter(({ end }) => !end).map(({ id, command }) => `${id}: ${oneLine(command, LINE_CHARACTERS)}`),
    ),
};

function planSection({ plan, attempt, parent }: RunState): string {
  if (!plan) return "";
  if (parent?.role === "subagent")
    return section("The plan that your task serves", placeSteps(plan.steps).map(stepLine));
  const reasons = plan.revisions.flatMap(({ reason }, index) =>
    reason ? [`Revision ${index + 1}: ${oneLine(reason, LINE_CHARACTERS)}`] : [],
  );
  const isRefuted = hasFailedSince(plan, attempt);
  const failure = isRefuted ? "The work of this plan failed verification" : "A step has failed";
  return paragraphs([
    section("Your plan", placeSteps(plan.steps).map(stepLine)),
    reasons.slice(-REASONS_TOLD).join("\n"),
    isRefuted || failureIn(plan, attempt) === "failed_step"
      ? `${failure}. Before you go on, revise the plan with update_plan, and give the reason.`
      : "",
  ]);
}

function approvalRules(run: RunState): string[] {
  if (!needsApprovedPlan(run)) return [];
  return [
    lacksApprovedPlan(run)
      ? "A person must approve your plan first. Read and search as you need, then send it with update_plan. Until it is approved you cannot write, run a command, delegate or finish."
      : "A person has approved your plan. Keep to it.",
    "Progress needs no new approval. Adding, removing or rewording a step, or changing what it needs, does.",
  ];
}

function testFirstRules({ contract, reds, parent }: RunState): string[] {
  return testFirstChecks(contract).map((check) => {
    const red = triesAt(reds, check).findLast(({ isRed }) => isRed);
    if (!red && parent?.role === "subagent")
      return `The check "${check.name}" is test first, and has not been seen red. Change only tests.`;
    return red
      ? `${oneLine(describeRed(red), LINE_CHARACTERS)}. That must pass at the end, as it was written then.`
      : `The check "${check.name}" is test first. (1) Write a test that fails for want of the fix, unless one does already. Change no other file, not even for a moment. (2) Call Belay's tool confirm_red, which must see it fail; your own run of it does not count. (3) Only then make the fix, and leave that test as it is. In any other order the run cannot be verified.`;
  });
}
