import { oneLine } from "@/server/base/visible";
import type { Stop, Verdict } from "@/server/run/records";
import { stageEnded, stageFailsOnMerge } from "./blame";
import { outOfTime } from "./budget";
import { stageNamed } from "./definition";
import type { Files } from "./events";
import { join } from "./join";
import type { Move, WorkflowRun } from "./moves";
import { planRecheck, recheckOf } from "./recheck";
import { currentRounds, resultsOf, roundOfRun } from "./state";

const DETAIL_CHARACTERS = 400;

/** Once no stage has more to do: merges what they made, has that verified, and gives the verdict. */
export function conclude(run: WorkflowRun): Move | undefined {
  const { workflow } = run;
  const ends = currentRounds(workflow).flatMap(({ stage, end }) => (end ? [{ stage, ...end }] : []));
  const joined = join(
    run,
    ends.map(({ files }) => files),
  );
  if ("do" in joined) return joined;
  const { files, clash } = joined;
  const finish = (verdict: Verdict, stop: Stop | null = null): Move => ({
    do: "finish",
    files,
    verdict,
    stop: stop && { ...stop, detail: oneLine(stop.detail, DETAIL_CHARACTERS) },
  });
  const fail = (detail: string): Move => finish("failed", { reason: "stage_failed", detail });

  if (run.stop) return finish("stopped", run.stop);
  const failed = ends.find(({ verdict }) => verdict === "failed");
  if (failed) return fail(`${stageEnded(failed.stage, "failed")} ${failed.reason ?? ""}`);
  const stopped = ends.find(({ verdict }) => verdict === "stopped");
  if (stopped) {
    const detail = `${stageEnded(stopped.stage, "stopped")} ${stopped.reason ?? ""}`;
    return finish("stopped", { reason: stopped.stop ?? "stage_failed", detail });
  }
  if (clash) return fail(clash);

  const verdicts = ends.flatMap(({ verdict }) => verdict ?? []);
  const unseen = isSeen(run, files) ? [] : lastToChange(run, files);
  const unplanned = unseen.find((stage) => !recheckOf(workflow, stage, files));
  if (unplanned !== undefined) {
    const late = outOfTime(run);
    return late ? finish("stopped", late) : planRecheck(run, unplanned, files);
  }
  if (run.family.children.some(({ report }) => !report)) return undefined;
  for (const stage of unseen) {
    const result = workflow.results[recheckOf(workflow, stage, files)?.runId ?? ""];
    if (result?.verdict === "failed") return fail(`${stageFailsOnMerge(stage)} ${result.reason}`);
    if (result?.verdict === "stopped") return finish("stopped", result.stop);
    verdicts.push(result?.verdict ?? "unverified");
  }
  return finish(verdicts.length > 0 && verdicts.every((each) => each === "verified") ? "verified" : "unverified");
}

/** Whether some verdict is about exactly these files. */
function isSeen({ workflow, base }: WorkflowRun, { tree }: Files): boolean {
  const results = currentRounds(workflow).flatMap((round) => {
    const stage = stageNamed(workflow.definition, round.stage);
    return stage.kind === "contract" && stage.from === undefined ? resultsOf(workflow, round) : [];
  });
  return tree === base.tree || results.some((result) => result.tree === tree);
}

/** The stages whose changes no other stage has built on. */
function lastToChange({ workflow }: WorkflowRun, { parts }: Files): string[] {
  const rounds = parts.flatMap((runId) => roundOfRun(workflow, runId) ?? []);
  const builtOn = new Set(rounds.flatMap(({ input }) => input.parts));
  return [...new Set(rounds.filter((_, index) => !builtOn.has(parts[index] ?? "")).map(({ stage }) => stage))];
}
