import { openChildren } from "@/server/run/children";
import { isPending } from "@/server/run/state";
import { advance, runsAtWork } from "./advance";
import { beginStage } from "./begin";
import { conclude } from "./conclude";
import { stageNamed } from "./definition";
import { approvalOfGate, endRound, stopRound } from "./end";
import type { SendBack } from "./events";
import { stagesAfter } from "./graph";
import { record, type Move, type WorkflowRun } from "./moves";
import { currentRound, currentRounds, type Round } from "./state";

/** What a workflow does next. Undefined while it waits for a run, a person, an action or a time. */
export function nextMove(run: WorkflowRun): Move | undefined {
  const { workflow } = run;
  const children = openChildren(run);
  const unborn = children.find(({ started }) => !started);
  if (unborn) return { do: "start", runId: unborn.runId };
  const finished = children.find(({ ended }) => ended);
  if (finished) return { do: "collect", runId: finished.runId };

  const open = openRounds(run);
  const ending = firstOf(open, (round) => endRound(run, round));
  if (ending) return ending;
  if (run.stop) {
    if (children.length > 0) return undefined;
    return open[0] ? stopRound(open[0], run.stop) : conclude(run);
  }

  const { backs, stale } = pendingLoops(run);
  // A run of a stage's checks belongs to that stage's round, so the round must stand until it reports.
  const isChecking = workflow.rechecks.some(({ stage, runId }) => stale.has(stage) && !workflow.results[runId]);
  if (backs.length > 0 && !isChecking && !open.some((round) => stale.has(round.stage) && isAtWork(run, round))) {
    return record({ type: "workflow.looped", backs });
  }
  const unbegun = workflow.definition.stages.filter(({ name }) => !currentRound(workflow, name));
  // Every stage that can begin does so first, so that the budget is shared among them all.
  const beginning = firstOf(unbegun, (stage) => (stale.has(stage.name) ? undefined : beginStage(run, stage)));
  if (beginning) return beginning;
  const isOver = open.length + unbegun.length + backs.length === 0;
  const mayAdvance = (round: Round): boolean => (!stale.has(round.stage) || !!round.action) && isDue(run, round);
  return isOver ? conclude(run) : advance(run, open.filter(mayAdvance));
}

/** What a workflow with no move waits for, and when that ends by itself. */
export function workflowWait(run: WorkflowRun): {
  for: "children" | "approval" | "action" | "retry";
  until: string | undefined;
} {
  const open = openRounds(run);
  const { stale } = pendingLoops(run);
  const gates = open.flatMap((round) => approvalOfGate(run, round) ?? []).filter(isPending);
  const timers = open.filter((round) => !isDue(run, round) && !stale.has(round.stage));
  const times = [...gates.map(({ request }) => request.expiresAt), ...timers.flatMap((round) => round.notBefore ?? [])];
  // Neither ends a pause or a cancel, and a time that has passed would wake the run over and over.
  const until = run.paused || run.stop ? undefined : times.toSorted()[0];
  if (openChildren(run).length > 0) return { for: "children", until };
  if (gates.length > 0) return { for: "approval", until };
  return { for: open.some(({ action }) => action) ? "action" : "retry", until };
}

function openRounds({ workflow }: WorkflowRun): Round[] {
  return currentRounds(workflow).filter(({ end }) => !end);
}

/** The loops that wait to go back, and the stages that they will do again. Those start nothing meanwhile. */
function pendingLoops({ workflow }: WorkflowRun): { backs: SendBack[]; stale: Set<string> } {
  const backs = currentRounds(workflow).flatMap(({ stage, end }) => {
    const to = stageNamed(workflow.definition, stage).loop?.to;
    return end?.sendsBack === undefined || to === undefined ? [] : [{ from: stage, to, reason: end.sendsBack }];
  });
  return { backs, stale: new Set(backs.flatMap(({ to }) => [to, ...stagesAfter(workflow.definition, to)])) };
}

function isAtWork(run: WorkflowRun, round: Round): boolean {
  return runsAtWork(run, round) > 0 || round.action !== undefined || approvalOfGate(run, round) !== undefined;
}

function isDue({ head }: WorkflowRun, { notBefore }: Round): boolean {
  return notBefore === undefined || notBefore <= head.at;
}

function firstOf<Item>(items: Item[], moveOf: (item: Item) => Move | undefined): Move | undefined {
  for (const item of items) {
    const move = moveOf(item);
    if (move) return move;
  }
  return undefined;
}
