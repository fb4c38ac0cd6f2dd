import type { PlanRevision, PlanStep } from "@/server/run/plan";
import { lacksApprovedPlan, PLAN_RULE } from "@/server/run/plan-approval";
import type { RunState } from "@/server/run/state";
import type { Gap } from "./not-verified";

interface RevisionRecord extends Pick<PlanRevision, "attempt" | "reason" | "after"> {
  approvedBy?: string | undefined;
}

/** The agent's own account of its steps. Nothing checks that it kept to them. */
export interface PlanRecord {
  steps: PlanStep[];
  revisions: RevisionRecord[];
}

export function planRecordOf({ plan }: RunState): { plan?: PlanRecord } {
  return plan ? { plan: { steps: plan.steps, revisions: plan.revisions.map(revisionRecord) } } : {};
}

function revisionRecord({ attempt, reason, after, approvedBy }: PlanRevision): RevisionRecord {
  return { attempt, reason, after, approvedBy: approvedBy?.name };
}

const AFTER = { failed_step: "after a failed step", failed_verification: "after a failed verification" };

/** A plan that was written once, and that nobody approved, has no history to tell. */
export function revisionLines({ revisions }: PlanRecord): string[] {
  return revisions.length > 1 || revisions[0]?.approvedBy ? revisions.map(describeRevision) : [];
}

function describeRevision({ reason, after, approvedBy }: RevisionRecord, index: number): string {
  const facts = [`Revision ${index + 1}`, after && AFTER[after], approvedBy && `approved by ${approvedBy}`];
  return `${facts.filter(Boolean).join(", ")}${reason ? `: ${reason}` : ""}`;
}

export function planGaps(run: RunState): Gap[] {
  return lacksApprovedPlan(run) ? [{ name: PLAN_RULE, reason: "No person approved a plan for this work." }] : [];
}
