import type { StageEnd } from "./events";
import { stagesBefore } from "./graph";
import type { WorkflowRun } from "./moves";
import { currentRound, resultsOf, type Round } from "./state";

/** What the expressions of a stage read. A loop's also read how the stage itself is about to end. */
export function variablesFor(
  run: WorkflowRun,
  stage: string,
  round: number,
  ownEnd?: StageEnd,
): Record<string, unknown> {
  const { workflow } = run;
  const factsOf = (of: Round | undefined, end: StageEnd | undefined): unknown => {
    const results = resultsOf(workflow, of);
    return {
      status: end?.status ?? "",
      verdict: end?.verdict ?? "",
      reason: end?.reason ?? "",
      outputs: end?.outputs ?? {},
      runId: results.length === 1 ? results[0]?.runId : "",
      changed: [...new Set(results.flatMap(({ changed }) => changed))],
      round: of?.round ?? round,
    };
  };
  const earlier = stagesBefore(workflow.definition, stage).map((name) => {
    const of = currentRound(workflow, name);
    return [name, factsOf(of, of?.end)];
  });
  const own = ownEnd ? [[stage, factsOf(currentRound(workflow, stage), ownEnd)]] : [];
  return { parameters: run.parameters ?? {}, stages: Object.fromEntries([...earlier, ...own]), round };
}
