import { argument } from "../../probes";
import { many, page, refused, x } from "../../row";

const plan = (make) => argument(async () => (await import("@/server/gateway/tools/update-plan")).updatePlanTool, make);

export const PLANS_ROWS = page("plans", "Plans", [
  refused(
    "Steps of a plan",
    "run/plan#MAX_STEPS",
    "",
    plan((n) => ({ steps: many(n) })),
  ),
  refused(
    "A step's text",
    "run/plan#MAX_STEP_CHARACTERS",
    "characters",
    plan((n) => ({ steps: [{ text: x(n) }] })),
  ),
  refused(
    "A step's id",
    "run/plan-input#MAX_ID_CHARACTERS",
    "characters",
    plan((n) => ({ steps: [{ id: x(n), text: "a" }] })),
  ),
  refused(
    "The reason for a change of plan",
    "run/plan-input#MAX_REASON_CHARACTERS",
    "characters",
    plan((n) => ({ steps: ["a"], reason: x(n) })),
  ),
]);
