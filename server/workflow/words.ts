import { oneLine } from "@/server/base/visible";
import { showValue } from "@/server/contract/parameters";
import { counted } from "@/server/receipt/figures";
import type { RunState } from "@/server/run/state";
import type { WorkflowEvent } from "./events";
import { labelOfRun } from "./join";
import { currentRound } from "./state";

const LINE_CHARACTERS = 300;

export type Words = [tone: "heading" | "plain" | "quiet" | "good" | "bad" | "warn", text: string][];

export function isWorkflowEvent<Event extends { type: string }>(event: Event): event is Event & WorkflowEvent {
  return /^(stage|action|workflow)\./.test(event.type);
}

/** An event of a workflow, for a terminal or a timeline. `run` is the state after it. */
export function wordsOf(event: WorkflowEvent, run: RunState): Words {
  return linesOf(event, run).map(([tone, text]) => [tone, oneLine(text, LINE_CHARACTERS)]);
}

function linesOf(event: WorkflowEvent, { workflow }: RunState): Words {
  if (!workflow) return [];
  switch (event.type) {
    case "stage.began": {
      const { stage, round, tasks } = event;
      const items = tasks[0]?.item === undefined ? "" : `, for ${counted(tasks.length, "item")}`;
      const until = currentRound(workflow, stage)?.notBefore;
      const waits: Words = until ? [["quiet", `It waits until ${until}`]] : [];
      return [["heading", `Stage ${stage}${round > 1 ? `, round ${round}` : ""}${items}`], ...waits];
    }
    case "stage.rechecking":
      return [["heading", `Running the checks of ${event.stage} on the whole change`]];
    case "stage.ended": {
      const { status, verdict, reason, outputs, sendsBack } = event.end;
      const given = Object.entries(outputs).map(([name, value]): Words[number] => [
        "quiet",
        `${name}: ${showValue(value)}`,
      ]);
      const tone = { done: "good", failed: "bad", unverified: "warn", skipped: "quiet", blocked: "quiet" } as const;
      if (sendsBack !== undefined) return [["warn", `${event.stage} sends the work back`], ...given];
      const word = status === "done" || status === "failed" ? (verdict ?? status) : status;
      return [[tone[status], `${event.stage}: ${word}${reason ? `. ${reason}` : ""}`], ...given];
    }
    case "action.requested":
      return [["quiet", `Asked for the action ${event.request.kind} (${event.request.id})`]];
    case "workflow.joined": {
      const names = event.parts.map((runId) => labelOfRun(workflow, runId)).join(", ");
      if (event.clash) return [["bad", `The changes of ${names} conflict in ${event.clash.paths.join(", ")}`]];
      return [["quiet", `Merged the changes of ${names}`]];
    }
    case "workflow.looped":
      return event.backs.map(({ from, to, reason }) => ["warn", `Back from ${from} to ${to}: ${reason}`]);
    case "stage.assigned":
    case "stage.reported":
    case "action.posted":
    case "action.answered":
      return [];
  }
}
