import { oneLine } from "@/server/base/visible";
import { listed } from "@/server/receipt/not-verified";
import type { Files } from "./events";
import type { Move, WorkflowRun } from "./moves";
import { roundOfRun, type WorkflowState } from "./state";

/** The merged files, or the move that merges them. With a `clash`, the files lack some of the changes. */
export type Joined = { files: Files; clash?: string | undefined } | Move;

function baseFiles({ base }: WorkflowRun): Files {
  return { tree: base.tree, packs: [], parts: [] };
}

/** Each run's own changes go in once, however many of the trees have them, so a diamond needs no merge base. */
export function join(run: WorkflowRun, trees: Files[]): Joined {
  const { workflow } = run;
  const wanted = new Set(trees.flatMap(({ parts }) => parts));
  const onto = trees.reduce((most, each) => (each.parts.length > most.parts.length ? each : most), baseFiles(run));
  if (onto.parts.length === wanted.size) return { files: onto };

  const parts = Object.keys(workflow.results).filter((runId) => wanted.has(runId));
  const made = workflow.joins.find((each) => each.parts.join() === parts.join());
  if (!made) return { do: "join", onto, parts };
  const { files, clash } = made;
  if (!clash) return { files };
  const others = files.parts.filter((runId) => {
    const isBuiltOn = roundOfRun(workflow, clash.runId)?.input.parts.includes(runId);
    return !isBuiltOn && workflow.results[runId]?.changed.some((path) => clash.paths.includes(path));
  });
  const rivals = others.map((runId) => labelOfRun(workflow, runId)).join(" and ") || "the other stages";
  return {
    files,
    clash: `The changes of ${labelOfRun(workflow, clash.runId)} conflict with those of ${rivals} in ${listed(clash.paths)}. Run them one after the other, or give each its own files.`,
  };
}

/** Such as `docs [api]`. */
export function labelOf(stage: string, item: string | undefined): string {
  return item === undefined ? stage : `${stage} [${oneLine(item, 60)}]`;
}

export function labelOfRun(workflow: WorkflowState, runId: string): string {
  const round = roundOfRun(workflow, runId);
  if (round) return labelOf(round.stage, round.tasks.find((task) => task.runId === runId)?.item);
  return `${workflow.rechecks.find((each) => each.runId === runId)?.stage} (checked again)`;
}
