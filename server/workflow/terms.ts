import type { ParameterValues } from "@/server/contract/parameters";
import { childOf } from "@/server/run/children";
import type { Child } from "@/server/run/family-state";
import { stageNamed, type ContractStage } from "./definition";
import type { Files, SendBack, StageTerms } from "./events";
import { stagesBefore } from "./graph";
import type { WorkflowRun } from "./moves";
import { currentRound, currentRounds, resultsOf, roundOfRun, type Recheck, type WorkflowState } from "./state";

/** The place of one run in its workflow. */
export interface Post {
  stage: ContractStage;
  round: number;
  task: number;
  item: string | undefined;
  values: ParameterValues;
  input: Files;
  sentBack: SendBack[];
  recheck: Recheck | undefined;
}

export function postOf(workflow: WorkflowState, runId: string): Post {
  const recheck = workflow.rechecks.find((each) => each.runId === runId);
  const round = recheck ? currentRound(workflow, recheck.stage) : roundOfRun(workflow, runId);
  const stage = round && stageNamed(workflow.definition, round.stage);
  if (!round || stage?.kind !== "contract") throw new Error(`${runId} is the run of no stage.`);
  const task = recheck ? 0 : round.tasks.findIndex((each) => each.runId === runId);
  const { item, values = {} } = round.tasks[task] ?? {};
  const own = recheck
    ? { item: undefined, input: recheck.files, sentBack: [] }
    : { item, input: round.input, sentBack: round.sentBack };
  return { stage, round: round.round, task, values, recheck, ...own };
}

export function stageTermsFor({ runId, workflow }: WorkflowRun, post: Post): StageTerms {
  const { stage, round, item, recheck, sentBack, input } = post;
  const sources = new Set([stage.name, ...input.parts.flatMap((part) => roundOfRun(workflow, part)?.stage ?? [])]);
  const before = new Set([...sources].flatMap((name) => [name, ...stagesBefore(workflow.definition, name)]));
  if (!recheck) before.delete(stage.name);
  const earlier = currentRounds(workflow)
    .filter((each) => before.has(each.stage))
    .flatMap((each) => resultsOf(workflow, each).map((result) => ({ name: each.stage, ...result })));
  // Those of the stage that sent the work back may show why.
  const fromBehind = sentBack.flatMap(({ from }) =>
    resultsOf(
      workflow,
      workflow.rounds.findLast((each) => each.stage === from && each.isSuperseded),
    ),
  );
  const hasAgent = !recheck && !stage.checksOnly;
  return {
    workflowId: runId,
    workflow: workflow.definition.name,
    name: stage.name,
    round,
    item,
    recheck: recheck && true,
    outputs: hasAgent ? stage.outputs : {},
    keeps: hasAgent ? stage.artifacts : [],
    artifacts: [...earlier, ...fromBehind].flatMap(({ artifacts }) => artifacts),
    sentBack,
    earlier: earlier.map((each) => ({ name: each.name, runId: each.runId, verdict: each.verdict })),
  };
}

/** The runs of the same stage and item in earlier rounds, oldest first. */
export function earlierRunsOf(run: WorkflowRun, { stage, round, item }: Post): Child[] {
  return run.workflow.rounds
    .filter((each) => each.stage === stage.name && each.round < round)
    .flatMap(({ tasks }) => childOf(run, tasks.find((task) => task.item === item)?.runId) ?? []);
}
