import type { ParameterValues } from "@/server/contract/parameters";
import { childOf } from "@/server/run/children";
import { sumOf } from "@/server/run/fold-children";
import type { Verdict } from "@/server/run/records";
import type { Cost, RunState } from "@/server/run/state";
import type { Stage, StageKind, Workflow } from "./definition";
import type { HandedArtifact, SendBack } from "./events";
import type { Ending } from "./facts";
import { edgesOf, type Edge } from "./graph";
import { gateCallId, type Round, type WorkflowState } from "./state";

const FREE: Cost = { usd: 0, inputTokens: 0, outputTokens: 0, estimated: false };

/** `waiting`: for its time, or for room in the budget. `asking`: a gate. `sent_back`: a loop went back over it. */
export type StageStatus = "pending" | "waiting" | "running" | "asking" | "sent_back" | Ending;

/** One run of a stage. All but `item` and `values` is null or empty until that run has begun, or ended. */
export interface TaskView {
  item?: string | undefined;
  /** What `with` gave it. */
  values: ParameterValues;
  runId: string | null;
  verdict: Verdict | null;
  outputs: ParameterValues;
  artifacts: HandedArtifact[];
  turns: number;
  cost: Cost | null;
}

export interface RoundView {
  round: number;
  status: StageStatus;
  verdict: Verdict | null;
  reason: string | null;
  outputs: ParameterValues;
  beganAt: string;
  endedAt: string | null;
  notBefore: string | null;
  /** Why a later stage sent the work back to this round. */
  sentBack: SendBack[];
  isSuperseded: boolean;
  tasks: TaskView[];
  approvalId: string | null;
  requestId: string | null;
}

export interface StageView {
  name: string;
  kind: StageKind;
  definition: Stage;
  status: StageStatus;
  /** The one that counts. Null before it begins. */
  current: RoundView | null;
  /** Oldest first. */
  rounds: RoundView[];
  /** Whose word its outputs are. Nothing checks an agent's. */
  outputsBy: "agent" | "person" | "service";
  /** Of its finished runs, over all rounds. */
  cost: Cost;
}

export interface WorkflowView {
  name: string;
  stages: StageView[];
  edges: Edge[];
  /** Runs of a stage's checks on files that it never saw. */
  rechecks: { stage: string; runId: string; tree: string; verdict: Verdict | null }[];
}

/** Undefined for a run that is no workflow. */
export function viewOf(run: RunState): WorkflowView | undefined {
  const { workflow } = run;
  if (!workflow) return undefined;
  const view = viewOfDefinition(workflow.definition);
  const stages = view.stages.map((stage): StageView => {
    const rounds = workflow.rounds
      .filter((each) => each.stage === stage.name)
      .map((each) => roundView(run, workflow, each));
    const current = rounds.find(({ isSuperseded }) => !isSuperseded) ?? null;
    const costs = rounds.flatMap(({ tasks }) => tasks.flatMap(({ cost }) => cost ?? []));
    const status = current?.status ?? (run.finished ? "blocked" : "pending");
    return { ...stage, status, current, rounds, cost: costs.reduce(sumOf, FREE) };
  });
  const rechecks = workflow.rechecks.map(({ stage, runId, files }) => {
    return { stage, runId, tree: files.tree, verdict: workflow.results[runId]?.verdict ?? null };
  });
  return { ...view, stages, rechecks };
}

/** A workflow that has not started. */
function viewOfDefinition(workflow: Workflow): WorkflowView {
  const stages = workflow.stages.map((definition): StageView => {
    const { name, kind } = definition;
    const outputsBy = kind === "contract" ? "agent" : kind === "gate" ? "person" : "service";
    return { name, kind, definition, status: "pending", current: null, rounds: [], outputsBy, cost: FREE };
  });
  return { name: workflow.name, stages, edges: edgesOf(workflow), rechecks: [] };
}

function roundView(run: RunState, { results, rechecks }: WorkflowState, round: Round): RoundView {
  const { end, action, isSuperseded = false } = round;
  const approvalId = run.approvals.find(({ request }) => request.callId === gateCallId(round))?.request.id ?? null;
  const isRechecking = rechecks.some(({ runId, files }) => files.tree === round.input.tree && !results[runId]);
  const isRunning = action !== undefined || round.tasks.some(({ runId }) => runId) || isRechecking;
  const open = approvalId ? "asking" : isRunning ? "running" : "waiting";
  return {
    round: round.round,
    status: end?.sendsBack !== undefined || (isSuperseded && !end) ? "sent_back" : (end?.status ?? open),
    verdict: end?.verdict ?? null,
    reason: end?.sendsBack ?? end?.reason ?? null,
    outputs: end?.outputs ?? {},
    beganAt: round.beganAt,
    endedAt: end?.at ?? null,
    notBefore: round.notBefore ?? null,
    sentBack: round.sentBack,
    isSuperseded,
    tasks: round.tasks.map(({ item, values, runId }) => {
      const [result, child] = [results[runId ?? ""], childOf(run, runId)];
      const { verdict = null, outputs = {}, artifacts = [] } = result ?? {};
      const { turns = 0, cost = null } = child?.report ?? {};
      // A run that is only planned has no page yet.
      return { item, values, runId: child?.started ? child.runId : null, verdict, outputs, artifacts, turns, cost };
    }),
    approvalId,
    requestId: action?.request.id ?? null,
  };
}

export interface StageLine {
  name: string;
  /** Null for a gate, an action, and a stage that has not run. */
  runId: string | null;
  verdict: Verdict | null;
  status: StageStatus;
  round?: number | undefined;
  item?: string | undefined;
  since?: string | undefined;
}

/** Each stage as it stands, or each item of one with `for_each`. */
export function stageLinesOf({ stages }: WorkflowView): StageLine[] {
  return stages.flatMap(({ name, status, current }): StageLine[] => {
    const line = { name, runId: null, verdict: current?.verdict ?? null, status, round: current?.round };
    const since = current?.endedAt ?? current?.beganAt;
    if (!current?.tasks.length) return [{ ...line, since }];
    return current.tasks.map(({ runId, verdict, item }) => ({
      ...line,
      runId,
      verdict: verdict ?? line.verdict,
      item,
      since,
    }));
  });
}
