import { lacksApprovedPlan, PLAN_RULE } from "@/server/run/plan-approval";
import type { Decision } from "@/server/run/rights";
import type { RunState } from "@/server/run/state";
import { testFirstChecks, triesAt } from "@/server/run/test-first";
import { looseName, testRole } from "@/server/verify/judges/test-names";
import { isOutside, type AnyTool } from "./registry";

/** The refusal of a call that comes before what the contract wants first: an approved plan, then a red test. */
export function tooEarly(run: RunState, tool: AnyTool, decision: Decision): Decision | undefined {
  const refusal = (rule: string, reason: string): Decision => ({ ...decision, outcome: "deny", rule, reason });
  if (lacksApprovedPlan(run) && !onlyLooks(tool, decision)) {
    return refusal(
      PLAN_RULE,
      "A person must approve your plan first. Until then you can only read, search and ask. Send the plan with update_plan.",
    );
  }
  const written = tool.risk === "read" ? undefined : decision.path;
  if (written === undefined) return undefined;
  // After one try the agent may go on, unverified, so that a project whose tests Belay cannot tell apart is not stuck.
  const untried = testFirstChecks(run.contract).find((check) => triesAt(run.reds, check).length === 0);
  if (!untried || testRole(written) || looseName(written)) return undefined;
  return refusal(
    "test_first",
    `The check "${untried.name}" is test first, and ${written} is not a test. Write a failing test, call confirm_red, then make this change.`,
  );
}

function onlyLooks(tool: AnyTool, { risk }: Decision): boolean {
  if (isOutside(tool)) return risk === "read";
  if (tool.target === "plan" || tool.name === "remember") return true;
  // `verify` changes no file, but the checks that it runs may reach the contract's hosts.
  return tool.risk === "read" && tool.target !== "claim" && tool.target !== "subagent" && tool.name !== "verify";
}
