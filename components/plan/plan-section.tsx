import type { ReactNode } from "react";
import { Section } from "@/components/ui/page";
import { Prose } from "@/components/ui/text";
import { revisionLines, type PlanRecord } from "@/server/receipt/plan";
import { describePlan } from "@/server/run/plan";
import { PlanSteps } from "./plan-steps";

export function PlanSection({ plan }: { plan?: PlanRecord }): ReactNode {
  if (!plan) return null;
  return (
    <Section title="Plan" note={`${describePlan(plan.steps)}, in the agent's own words.`}>
      <PlanSteps steps={plan.steps} />
      {revisionLines(plan).map((line) => (
        <Prose key={line} text={line} className="mt-1 text-sm text-muted" />
      ))}
    </Section>
  );
}
