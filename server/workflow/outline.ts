import type { Parameters } from "@/server/contract/parameters";
import type { Stage, StageKind } from "./definition";
import { parseWorkflow } from "./parse";

export interface OutlinedStage {
  name: string;
  kind: StageKind;
  checksOnly: boolean;
  needs: string[];
}

/** What a list shows of a workflow, and what it takes to start one. */
export interface Outline {
  name: string;
  objective: string;
  parameters: Parameters;
  /** Every contract is written in it. */
  isSelfContained: boolean;
  /** As they were written, but each after those that it needs. */
  stages: OutlinedStage[];
}

/** Undefined for a text with problems. */
export function outlineOf(text: string): Outline | undefined {
  const parsed = parseWorkflow(text);
  if (!parsed.ok) return undefined;
  const { name, objective, parameters, stages } = parsed.workflow;
  const ordered = new Set<Stage>();
  const place = (stage: Stage): void => {
    if (ordered.has(stage)) return;
    stages.filter((each) => stage.needs.includes(each.name)).forEach(place);
    ordered.add(stage);
  };
  stages.forEach(place);
  const isSelfContained = stages.every((stage) => stage.kind !== "contract" || stage.contract.from === "inline");
  return { name, objective, parameters, isSelfContained, stages: [...ordered].map(outlined) };
}

function outlined(stage: Stage): OutlinedStage {
  const { name, kind, needs } = stage;
  return { name, kind, needs, checksOnly: stage.kind === "contract" && stage.checksOnly };
}
