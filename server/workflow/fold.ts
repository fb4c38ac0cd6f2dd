import type { RunState } from "@/server/run/state";
import { stageNamed } from "./definition";
import type { PinnedWorkflow, WorkflowEvent } from "./events";
import { stagesAfter } from "./graph";
import { currentRound, type Round, type WorkflowState } from "./state";

export function newWorkflow(pinned: PinnedWorkflow): WorkflowState {
  return { ...pinned, rounds: [], rechecks: [], results: {}, joins: [], backs: [], untold: [] };
}

/** The part of the fold that follows a workflow's stages. It evaluates no expression, so a journal always reads the same. */
export function changesByWorkflowEvent(run: RunState, event: WorkflowEvent & { at: string }): Partial<RunState> {
  const { workflow, contract } = run;
  if (!workflow || run.finished) return {};
  const changes = { workflow: { ...workflow, ...after(workflow, event) }, interruptions: 0 };
  if (event.type === "workflow.looped") return { ...changes, attempt: run.attempt + 1 };
  if (event.type !== "stage.reported" || event.result.toApprove.length === 0) return changes;
  // Nobody reviews a stage, so whoever accepts the workflow approves these.
  const sentences = [...new Set([...contract.approvalRequired.sentences, ...event.result.toApprove])];
  return { ...changes, contract: { ...contract, approvalRequired: { ...contract.approvalRequired, sentences } } };
}

function after(state: WorkflowState, event: WorkflowEvent & { at: string }): Partial<WorkflowState> {
  const change = (fits: (round: Round) => boolean, how: (round: Round) => Partial<Round>): Partial<WorkflowState> => ({
    rounds: state.rounds.map((round) => (fits(round) ? { ...round, ...how(round) } : round)),
  });
  const is = (named: Pick<Round, "stage" | "round">) => (round: Round) =>
    round.stage === named.stage && round.round === named.round;

  switch (event.type) {
    case "stage.began": {
      const { stage, round, input, tasks, at } = event;
      const { waitMs } = stageNamed(state.definition, stage);
      const notBefore = waitMs === undefined ? undefined : new Date(Date.parse(at) + waitMs).toISOString();
      return opened(state, { stage, round, beganAt: at, notBefore, input, tasks });
    }
    case "stage.assigned": {
      const { runId, held } = event;
      return change(is(event), ({ tasks }) => ({
        tasks: tasks.map((task, index) => (index === event.task ? { ...task, runId, held } : task)),
      }));
    }
    case "stage.rechecking":
      return { rechecks: [...state.rechecks, { stage: event.stage, runId: event.runId, files: event.files }] };
    case "stage.reported":
      return { results: { ...state.results, [event.runId]: event.result } };
    case "stage.ended": {
      const { stage, round, at } = event;
      const end = { ...event.end, at };
      if (currentRound(state, stage)) return change(is(event), () => ({ end }));
      return opened(state, { stage, round, beganAt: at, input: end.files, tasks: [], end });
    }
    case "action.requested":
      return change(is(event.request), () => ({ action: { request: event.request } }));
    case "action.posted":
      return change(
        ({ action }) => action?.request.id === event.requestId,
        ({ action }) => ({ action: action && { ...action, isPosted: true } }),
      );
    case "action.answered": {
      const { requestId, ok, outputs, detail, base } = event;
      return change(
        ({ action }) => action?.request.id === requestId && !action.answer,
        ({ action }) => ({ action: action && { ...action, answer: { requestId, ok, outputs, detail, base } } }),
      );
    }
    case "workflow.joined":
      return { joins: [...state.joins, { parts: event.parts, files: event.files, clash: event.clash }] };
    case "workflow.looped": {
      const again = new Set(event.backs.flatMap(({ to }) => [to, ...stagesAfter(state.definition, to)]));
      return {
        ...change(
          ({ stage }) => again.has(stage),
          () => ({ isSuperseded: true }),
        ),
        backs: [...state.backs, ...event.backs],
        untold: [...state.untold, ...event.backs],
      };
    }
  }
}

function opened({ rounds, untold }: WorkflowState, round: Omit<Round, "sentBack">): Partial<WorkflowState> {
  return {
    rounds: [...rounds, { ...round, sentBack: untold.filter(({ to }) => to === round.stage) }],
    untold: untold.filter(({ to }) => to !== round.stage),
  };
}
