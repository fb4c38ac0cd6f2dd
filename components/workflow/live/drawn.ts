import type { Status } from "@/components/ui/badge";
import { RUN_STATUS } from "@/components/ui/statuses";
import type { RunListItem } from "@/server/api/views";
import { counted, formatUsd } from "@/server/receipt/figures";
import type { RunState } from "@/server/run/state";
import type { StageView } from "@/server/workflow/view";
import type { DrawnStage } from "../graph/stage-node";
import { kindOf, marksOf, NEEDS_PERSON, standingOf } from "../looks";

/** The runs of stages that have not reported yet, by id. Their progress is in journals of their own. */
export type AtWork = Map<string, RunListItem>;

function runsOf({ current }: StageView, atWork: AtWork): RunListItem[] {
  return current?.tasks.flatMap(({ runId }) => atWork.get(runId ?? "") ?? []) ?? [];
}

export function statusOfStage(stage: StageView, run: RunState, atWork: AtWork): Status {
  const { status, current } = stage;
  const statuses = runsOf(stage, atWork).map((each) => each.status);
  if (statuses.includes("waiting")) return NEEDS_PERSON;
  const isHalted = run.paused && (status === "running" || status === "waiting") && !statuses.includes("running");
  if (isHalted || statuses.includes("paused")) return RUN_STATUS.paused;
  const standing = standingOf({ status, verdict: current?.verdict });
  return status === "pending" && stage.rounds.length > 0 ? { ...standing, label: "Goes again" } : standing;
}

/** Over all rounds, with what its runs have spent so far. Null when a price is unknown. */
function costOf(stage: StageView, atWork: AtWork): number | null {
  const costs = [stage, ...runsOf(stage, atWork)].map(({ cost }) => cost.usd);
  return costs.includes(null) ? null : costs.reduce<number>((sum, usd) => sum + (usd ?? 0), 0);
}

export function drawn(stage: StageView, run: RunState, atWork: AtWork): DrawnStage {
  const { name, definition, status, current, rounds } = stage;
  const { needs, loop, when, waitMs } = definition;
  const items = current?.tasks.filter(({ item }) => item !== undefined) ?? [];
  const usd = costOf(stage, atWork);
  const backs = run.workflow?.backs.filter(({ from }) => from === name).length ?? 0;
  const isFaint = ["pending", "skipped", "blocked"].includes(status);
  const ended = items.filter(({ verdict }) => verdict !== null).length;
  return {
    name,
    needs,
    loopsTo: loop?.to,
    kind: kindOf(definition),
    gist: "",
    status: statusOfStage(stage, run, atWork),
    figure: items.length > 0 ? `${ended} of ${items.length}` : usd ? formatUsd(usd) : undefined,
    marks: marksOf({ when, forEach: definition.kind === "contract" && definition.forEach, wait: waitMs }),
    round: (current?.round ?? rounds.length) > 1 ? (current?.round ?? rounds.length) : undefined,
    isFaint,
    isReached: !isFaint,
    loop: loop && {
      label: `${backs}/${loop.max}`,
      words: `Went back to ${loop.to} ${backs} of at most ${counted(loop.max, "time")}`,
      wasTaken: backs > 0,
    },
  };
}
