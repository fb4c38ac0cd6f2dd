import { derivedId } from "@/server/base/ids";
import { allowanceFor, outOfTime } from "./budget";
import { stageNamed, type ActionStage, type ContractStage } from "./definition";
import { approvalOfGate, failRound, stopRound } from "./end";
import { labelOf } from "./join";
import { record, type Move, type WorkflowRun } from "./moves";
import { planRecheck, recheckOf } from "./recheck";
import { currentRound, resultsOf, type Round } from "./state";

/** Sets the next piece of work going in one of the rounds that have begun and whose wait is over. */
export function advance(run: WorkflowRun, due: Round[]): Move | undefined {
  const rivals = due.reduce((sum, round) => sum + startable(run, round), 0);
  for (const round of due) {
    const stage = stageNamed(run.workflow.definition, round.stage);
    if (stage.kind === "gate" && !approvalOfGate(run, round)) return { do: "ask", stage: stage.name };
    const move =
      stage.kind === "contract"
        ? assign(run, stage, round, rivals)
        : stage.kind !== "gate" && request(run, stage, round);
    if (move) return move;
  }
  return undefined;
}

export function runsAtWork({ workflow }: WorkflowRun, { tasks }: Round): number {
  return tasks.filter(({ runId }) => runId !== undefined && !workflow.results[runId]).length;
}

function startable(run: WorkflowRun, round: Round): number {
  const stage = stageNamed(run.workflow.definition, round.stage);
  if (stage.kind !== "contract") return 0;
  const unassigned = round.tasks.filter(({ runId }) => runId === undefined).length;
  return Math.min(unassigned, (stage.forEach?.parallel ?? 1) - runsAtWork(run, round));
}

function assign(run: WorkflowRun, stage: ContractStage, round: Round, rivals: number): Move | undefined {
  if (startable(run, round) === 0) return undefined;
  const allowance = allowanceFor(run, stage.name, rivals);
  if (allowance === "later") return undefined;
  if ("stop" in allowance) return runsAtWork(run, round) > 0 ? undefined : stopRound(round, allowance.stop);

  const task = round.tasks.findIndex(({ runId }) => runId === undefined);
  const runId = derivedId("run", `${run.runId} stage ${stage.name} ${round.round} ${task}`);
  const label = labelOf(stage.name, round.tasks[task]?.item) + (round.round > 1 ? `, round ${round.round}` : "");
  return record(
    { type: "child.planned", child: { runId, role: "stage", label, budget: allowance.budget } },
    { type: "stage.assigned", stage: stage.name, round: round.round, task, runId, held: allowance.held },
  );
}

function request(run: WorkflowRun, stage: ActionStage, round: Round): Move | undefined {
  if (round.action) return round.action.isPosted ? undefined : { do: "post", stage: stage.name };
  const subject = subjectOf(run, stage, round);
  if (!subject || "do" in subject) return subject;
  const { name, kind, options } = stage;
  const id = derivedId("act", `${run.runId} ${name} ${round.round}`);
  const inputs = round.tasks[0]?.values ?? {};
  const place = { workflowId: run.runId, stage: name, round: round.round };
  return record({ type: "action.requested", request: { id, ...place, kind, options, inputs, ...subject } });
}

/** What the action is about, or what has to happen first. Undefined while that goes on. */
function subjectOf(
  run: WorkflowRun,
  stage: ActionStage,
  round: Round,
): { runId?: string | undefined; earlierId?: string } | Move | undefined {
  if (stage.stage === undefined) return {};
  const { workflow } = run;
  const named = stageNamed(workflow.definition, stage.stage);
  const earlier = currentRound(workflow, named.name);
  if (earlier?.end?.status !== "done") return failRound(run, round, `It is about ${named.name}, which is not done.`);
  if (named.kind !== "contract") return { runId: earlier.action?.request.runId, earlierId: earlier.action?.request.id };

  // A reviewer must see, and the checks must have passed on, exactly what is delivered.
  const [only, second] = resultsOf(workflow, earlier);
  if (only && !second && only.baseTree === run.base.tree && only.tree === round.input.tree)
    return { runId: only.runId };
  const recheck = recheckOf(workflow, named.name, round.input);
  // A run takes one review, so one that an earlier round offered cannot be offered again.
  if (!recheck || workflow.rounds.some(({ action }) => action?.request.runId === recheck.runId)) {
    const late = outOfTime(run);
    return late ? stopRound(round, late) : planRecheck(run, named.name, round.input);
  }
  const result = workflow.results[recheck.runId];
  if (!result) return undefined;
  const { verdict, reason = "", stop } = result;
  if (verdict === "verified" || (verdict === "unverified" && named.allowUnverified)) return { runId: recheck.runId };
  if (verdict === "stopped" && stop) return stopRound(round, stop);
  return failRound(run, round, `On the whole change, the checks of ${named.name} ended ${verdict}. ${reason}`);
}
