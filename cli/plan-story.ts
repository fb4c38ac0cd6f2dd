import type { EventOf } from "@/server/run/events";
import { describePlan } from "@/server/run/plan";
import { placeSteps, stepLine } from "@/server/run/plan-graph";
import type { RunState } from "@/server/run/state";
import type { Words } from "./line";

/** A revision is told whole. Of progress, only the steps that moved are told. */
export function planWords(event: EventOf<"plan.updated">, before: RunState | undefined, after: RunState): Words {
  const revisions = after.plan?.revisions ?? [];
  const isRevision = revisions.at(-1)?.seq === event.seq;
  const known = new Set(isRevision ? [] : placeSteps(before?.plan?.steps ?? []).map(stepLine));
  const title = isRevision && revisions.length > 1 ? `Plan, revision ${revisions.length}` : "Plan";
  const approval = event.approvedBy ? `, approved by ${event.approvedBy.name}` : "";
  return [
    ["plain", `${title}${approval}: ${describePlan(event.steps)}${event.reason ? `. ${event.reason}` : ""}`],
    ...placeSteps(event.steps)
      .filter((step) => !known.has(stepLine(step)))
      .map((step): Words[number] => [["failed", "blocked"].includes(step.standing) ? "warn" : "quiet", stepLine(step)]),
  ];
}
