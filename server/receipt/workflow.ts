import type { Clause } from "@/server/contract/contract";
import type { ParameterValues } from "@/server/contract/parameters";
import type { TestCounts } from "@/server/run/evidence";
import type { Verdict } from "@/server/run/records";
import type { Cost, RunState } from "@/server/run/state";
import { workflowClauses } from "@/server/workflow/clauses";
import type { StageKind } from "@/server/workflow/definition";
import type { RunResult } from "@/server/workflow/events";
import { labelOfRun } from "@/server/workflow/join";
import { currentRounds, resultsOf, roundOfRun, type WorkflowState } from "@/server/workflow/state";
import { viewOf, type StageStatus, type StageView } from "@/server/workflow/view";
import { listed, type Gap } from "./not-verified";
import { NO_CHANGE, risksOf } from "./risks";

/** One round of a stage, one item of it, or a run of its checks on the whole change. */
export interface ReceiptStage {
  name: string;
  kind: StageKind;
  round: number;
  item?: string | undefined;
  recheck?: true;
  status: StageStatus;
  verdict: Verdict | null;
  reason: string | null;
  /** A later round took its place. */
  superseded: boolean;
  runId: string | null;
  /** The SHA-256 of the payload of that run's signed receipt, and the journal's head that it names. */
  receipt: { digest: string; journalHead: RunResult["journalHead"] } | null;
  outputs: ParameterValues;
  /** Whose word the outputs are. Nothing checks an agent's. */
  outputsBy: StageView["outputsBy"];
  artifacts: { path: string; digest: string }[];
  cost: Cost | null;
}

interface WorkflowRecord {
  /** In the order in which they began. */
  stages: ReceiptStage[];
  verified: { name: string; run: string; tests?: TestCounts }[];
  notVerified: Gap[];
  risks: { text: string }[];
  clauses: Clause[];
}

type Labelled = RunResult & { label: string; runId: string };

/** Where a workflow's receipt differs from any other. Its evidence is that of the stages' last rounds. */
export function workflowRecordOf(run: RunState): WorkflowRecord | undefined {
  const { workflow } = run;
  const view = viewOf(run);
  if (!workflow || !view) return undefined;
  const rechecks = workflow.rechecks.filter(({ files }) => files.tree === run.tree);
  const ids = [...currentRounds(workflow).flatMap((round) => resultsOf(workflow, round)), ...rechecks];
  const results = ids.flatMap(({ runId }): Labelled[] => {
    const result = workflow.results[runId];
    return result ? [{ ...result, runId, label: labelOfRun(workflow, runId) }] : [];
  });
  const named = <Item extends { name: string }>({ label }: Labelled, items: Item[]): Item[] =>
    items.map((item) => ({ ...item, name: `${label}: ${item.name}` }));
  return {
    stages: [...roundsOf(workflow, view.stages), ...rechecksOf(run, workflow)],
    verified: results.flatMap((result) => named(result, result.verified)),
    notVerified: [
      ...results.flatMap((result) => named(result, result.notVerified)),
      ...gapsOf(run, view.stages, results),
    ],
    risks: workflowRisks(run, results).map((text) => ({ text })),
    clauses: workflowClauses(workflow.definition),
  };
}

function roundsOf(workflow: WorkflowState, stages: StageView[]): ReceiptStage[] {
  return workflow.rounds.flatMap(({ stage: name, round }) => {
    const stage = stages.find((each) => each.name === name);
    const shown = stage?.rounds.find((each) => each.round === round);
    if (!stage || !shown) return [];
    const { status, reason, isSuperseded: superseded, tasks } = shown;
    return (tasks.length > 0 ? tasks : [undefined]).map((task): ReceiptStage => {
      const result = workflow.results[task?.runId ?? ""];
      return {
        name,
        kind: stage.kind,
        round,
        item: task?.item,
        status,
        verdict: result?.verdict ?? shown.verdict,
        reason,
        superseded,
        runId: task?.runId ?? null,
        ...linkTo(result),
        outputs: result?.outputs ?? shown.outputs,
        outputsBy: stage.outputsBy,
        cost: task?.cost ?? null,
      };
    });
  });
}

function rechecksOf({ tree }: RunState, { rechecks, results }: WorkflowState): ReceiptStage[] {
  return rechecks.map(({ stage: name, runId, files }) => {
    const { verdict = null, reason = null } = results[runId] ?? {};
    const status = verdict === "verified" ? "done" : verdict === "unverified" ? verdict : "failed";
    const ended = {
      status,
      verdict,
      reason,
      superseded: files.tree !== tree,
      runId,
      ...linkTo(results[runId]),
    } as const;
    return { name, kind: "contract", round: 1, recheck: true, ...ended, outputs: {}, outputsBy: "agent", cost: null };
  });
}

function linkTo(result: RunResult | undefined): Pick<ReceiptStage, "receipt" | "artifacts"> {
  return {
    receipt: result ? { digest: result.receipt, journalHead: result.journalHead } : null,
    artifacts: (result?.artifacts ?? []).map(({ path, blob }) => ({ path, digest: blob })),
  };
}

function gapsOf({ tree, base }: RunState, stages: StageView[], results: Labelled[]): Gap[] {
  const gaps = stages.flatMap(({ name, status, current }): Gap[] => {
    const isTold = current?.tasks.some(({ verdict }) => verdict !== null && verdict !== "verified");
    if (status === "done" || status === "skipped" || isTold) return [];
    return [{ name, reason: current?.reason ?? "Not run: the workflow ended before it." }];
  });
  if (tree !== base.tree && !results.some((result) => result.tree === tree)) {
    gaps.push({
      name: "result",
      reason: "No check ran on the final files, which Belay put together from the stages'.",
    });
  }
  if (results.length + gaps.length === 0) gaps.push({ name: "acceptance", reason: "No stage with a contract ran." });
  return gaps;
}

function workflowRisks(run: RunState, results: Labelled[]): string[] {
  const own = risksOf(run, run.finished?.changes ?? []);
  const stagesWith = new Map<string, string[]>();
  for (const { label, risks } of results) {
    for (const risk of risks.filter((each) => each !== NO_CHANGE && !own.includes(each))) {
      stagesWith.set(risk, [...(stagesWith.get(risk) ?? []), label]);
    }
  }
  const labelsOf = (fits: (result: Labelled) => boolean): string =>
    listed(results.filter(fits).map(({ label }) => label));
  const early = labelsOf(
    ({ tree, baseTree, handsOn, verified, runId }) =>
      verified.length > 0 && tree !== run.tree && handsOn.tree !== baseTree && !isCheckedAgain(run, runId),
  );
  const told = labelsOf(({ outputs }) => Object.keys(outputs).length > 0);
  return [
    ...own,
    ...(run.tree === run.base.tree && run.effects.length === 0 ? [NO_CHANGE] : []),
    ...[...stagesWith].map(([risk, labels]) => `${listed(labels)}: ${risk}`),
    ...(early ? [`The checks of ${early} ran before later changes, and not on the final files.`] : []),
    ...(told ? [`The outputs of ${told} are an agent's word. Only their types were checked.`] : []),
  ];
}

/** A stage's checks run again with the values of its first item, which say nothing of an item with others. */
function isCheckedAgain({ workflow, tree }: RunState, runId: string): boolean {
  const round = workflow && roundOfRun(workflow, runId);
  if (!workflow || !round) return false;
  const [first, own] = [round.tasks[0], round.tasks.find((task) => task.runId === runId)];
  const isAgain = workflow.rechecks.some(({ stage, files }) => stage === round.stage && files.tree === tree);
  return isAgain && JSON.stringify(own?.values) === JSON.stringify(first?.values);
}
