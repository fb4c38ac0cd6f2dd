import type { Parameter, Parameters } from "@/server/contract/parameters";
import { VERDICTS } from "@/server/run/records";
import { ACTIONS } from "./actions";
import type { Stage } from "./definition";

/** How a stage ended. `blocked`: a stage that it needs did not end well. */
export const ENDINGS = ["done", "failed", "unverified", "skipped", "blocked"] as const;
export type Ending = (typeof ENDINGS)[number];

const TEXT: Parameter = { type: "text", required: true };

/** What an expression can read of an earlier stage, beside its `outputs`. Belay itself establishes these. */
export const STAGE_FACTS: Parameters = {
  status: { type: "choice", required: true, options: [...ENDINGS] },
  verdict: { type: "choice", required: true, options: [...VERDICTS, ""] },
  reason: TEXT,
  runId: TEXT,
  changed: { type: "list", required: true },
  round: { type: "integer", required: true },
};

export function outputsOf(stage: Stage): Parameters {
  if (stage.kind === "gate") return { by: TEXT };
  if (stage.kind !== "contract") return ACTIONS[stage.kind].outputs;
  if (!stage.forEach) return stage.outputs;
  return Object.fromEntries(Object.keys(stage.outputs).map((name) => [name, { type: "list", required: true }]));
}
