import { derivedId } from "@/server/base/ids";
import type { Contract } from "@/server/contract/contract";
import { pathMatcher } from "@/server/policy/paths";
import { minutesFor } from "./budget";
import { stageNamed } from "./definition";
import type { Files } from "./events";
import { record, type Move, type WorkflowRun } from "./moves";
import { pinOf, roundOfRun, type Recheck, type WorkflowState } from "./state";

export function recheckOf({ rechecks }: WorkflowState, stage: string, { tree }: Files): Recheck | undefined {
  return rechecks.findLast((each) => each.stage === stage && each.files.tree === tree);
}

/** Plans a run of a stage's checks on files that it never saw. */
export function planRecheck(run: WorkflowRun, stage: string, files: Files): Move {
  const runId = derivedId("run", `${run.runId} recheck ${run.workflow.rechecks.length}`);
  const own = pinOf(run.workflow, stage).terms.contract.budget;
  // Each stage has answered for its own deletions.
  const budget = { attempts: 1, turns: own.turns, minutes: minutesFor(run, own) };
  return record(
    { type: "child.planned", child: { runId, role: "stage", label: `${stage} (checked again)`, budget } },
    { type: "stage.rechecking", stage, runId, files },
  );
}

/**
 * A stage's contract as it holds for the whole change. What was about its own changes alone is left out: each stage
 * has been held to its own scope, sentences and red tests, and its artifacts are gone.
 */
export function contractForRecheck(workflow: WorkflowState, { stage: name, files }: Recheck): Contract {
  const { contract } = pinOf(workflow, name).terms;
  const stage = stageNamed(workflow.definition, name);
  const isArtifact = stage.kind === "contract" && stage.artifacts.length > 0 ? pathMatcher(stage.artifacts) : undefined;
  const scopes = files.parts.map(
    (runId) => pinOf(workflow, roundOfRun(workflow, runId)?.stage ?? name).terms.contract.scope,
  );
  const allowed = scopes.map(({ paths }) => paths.filter((path) => !path.startsWith("!")));
  const { checks, declared } = contract.acceptance;
  return {
    ...contract,
    scope: { paths: allowed.some((paths) => paths.length === 0) ? [] : [...new Set(allowed.flat())], sentences: [] },
    constraints: { protect: [], sentences: [] },
    acceptance: {
      checks: checks.map(({ testFirst: _red, ...check }) => ({ ...check, failsBefore: false })),
      declared: declared.filter((check) => !("path" in check && isArtifact?.(String(check.path)))),
      sentences: [],
    },
    judge: undefined,
  };
}
