import type { Stop, Verdict } from "@/server/run/records";
import type { RunState } from "@/server/run/state";
import type { RunEvent } from "@/server/run/events";
import type { Files } from "./events";
import type { WorkflowState } from "./state";

export type WorkflowRun = RunState & { workflow: WorkflowState };

/** The next thing that a workflow does. Only `record` needs nothing but the journal. */
export type Move =
  | { do: "record"; events: RunEvent[] }
  | { do: "start" | "collect"; runId: string }
  | { do: "join"; onto: Files; parts: string[] }
  | { do: "ask"; stage: string }
  | { do: "post"; stage: string }
  | { do: "finish"; files: Files; verdict: Verdict; stop: Stop | null };

export function record(...events: RunEvent[]): Move {
  return { do: "record", events };
}

export function isWorkflowRun(run: RunState): run is WorkflowRun {
  return run.workflow !== undefined;
}
