import type { EventOf } from "./events";
import { hasSameSteps, type Plan, type PlanRevision } from "./plan";
import type { RunState } from "./state";

export function planAfter({ plan, attempt }: RunState, event: EventOf<"plan.updated">): Plan {
  const { steps, reason, approvedBy, seq, at } = event;
  const last = plan?.revisions.at(-1);
  if (plan && last && hasSameSteps(last.steps, steps)) {
    const progressed = { ...last, steps, approvedBy: last.approvedBy ?? approvedBy };
    return { steps, attempt, revisions: plan.revisions.with(-1, progressed) };
  }
  const revision = { seq, at, attempt, steps, reason, approvedBy, after: plan ? failureIn(plan, attempt) : undefined };
  return { steps, attempt, revisions: [...(plan?.revisions ?? []), revision] };
}

export function groundworkIn({
  steps,
  reds = [],
  fork,
  seq,
  at,
}: EventOf<"run.created">): Pick<RunState, "plan" | "reds"> {
  return {
    reds: reds.map((red) => ({ ...red, seenBy: red.seenBy ?? fork?.of })),
    plan: steps ? { steps, attempt: 0, revisions: [{ seq, at, attempt: 0, steps }] } : null,
  };
}

/** Only a failed verification starts another attempt. A plan from before the first is an ancestor's. */
export function hasFailedSince(made: { attempt: number }, attempt: number): boolean {
  return Math.max(1, made.attempt) < attempt;
}

export function failureIn(plan: Plan, attempt: number): PlanRevision["after"] {
  if (plan.steps.some(({ status }) => status === "failed")) return "failed_step";
  const last = plan.revisions.at(-1);
  return last && hasFailedSince(last, attempt) ? "failed_verification" : undefined;
}
