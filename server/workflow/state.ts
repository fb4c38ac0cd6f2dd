import type {
  ActionAnswer,
  ActionRequest,
  Files,
  Held,
  Join,
  Pin,
  PinnedWorkflow,
  RunResult,
  SendBack,
  StageEnd,
  Task,
} from "./events";

/** One pass through a stage. A stage that was skipped or blocked has a round with no tasks. */
export interface Round {
  stage: string;
  /** From 1. */
  round: number;
  beganAt: string;
  /** The end of its `wait`. */
  notBefore?: string | undefined;
  input: Files;
  tasks: (Task & { runId?: string; held?: Held })[];
  action?: { request: ActionRequest; isPosted?: true; answer?: ActionAnswer };
  sentBack: SendBack[];
  end?: StageEnd & { at: string };
  /** A loop has gone back to this stage, or to one before it. */
  isSuperseded?: true;
}

export interface Recheck {
  /** Whose checks it runs. */
  stage: string;
  runId: string;
  files: Files;
}

/** The part of a workflow's state that other runs lack. */
export interface WorkflowState extends PinnedWorkflow {
  /** In the order in which they began. */
  rounds: Round[];
  rechecks: Recheck[];
  /** By run, in the order in which they came, so that each follows those that it builds on. */
  results: Record<string, RunResult>;
  joins: Join[];
  /** Every time that work was sent back. */
  backs: SendBack[];
  /** Those that the next round of their `to` has yet to be told. */
  untold: SendBack[];
}

export function currentRound({ rounds }: WorkflowState, stage: string): Round | undefined {
  return rounds.findLast((round) => round.stage === stage && !round.isSuperseded);
}

export function currentRounds({ rounds }: WorkflowState): Round[] {
  return rounds.filter(({ isSuperseded }) => !isSuperseded);
}

export function nextRoundNumber({ rounds }: WorkflowState, stage: string): number {
  return rounds.filter((round) => round.stage === stage).length + 1;
}

export function roundOfRun({ rounds }: WorkflowState, runId: string): Round | undefined {
  return rounds.find(({ tasks }) => tasks.some((task) => task.runId === runId));
}

/** Those of its runs that have finished. */
export function resultsOf(
  { results }: WorkflowState,
  round: Round | undefined,
): (RunResult & { runId: string; item?: string | undefined })[] {
  return (round?.tasks ?? []).flatMap(({ runId, item }) => {
    const result = runId === undefined ? undefined : results[runId];
    return runId !== undefined && result ? [{ ...result, runId, item }] : [];
  });
}

export function pinOf({ pins }: PinnedWorkflow, stage: string): Pin {
  const pin = pins[stage];
  if (!pin) throw new Error(`The stage "${stage}" has no contract.`);
  return pin;
}

export function hasScriptedStage(workflow: PinnedWorkflow | undefined): boolean {
  return Object.values(workflow?.pins ?? {}).some(({ terms }) => terms.model?.scripted);
}

/** Ties a gate's approval to its round. */
export function gateCallId({ stage, round }: Pick<Round, "stage" | "round">): string {
  return `gate-${stage}-${round}`;
}
