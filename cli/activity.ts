import { subjectOf } from "@/server/run/calls";
import type { Wait } from "@/server/run/decide";
import type { JournalEvent } from "@/server/run/events";
import { hasOutsideAgent } from "@/server/run/outside";
import type { RunState } from "@/server/run/state";

const WAITS: Record<Wait["for"], string> = {
  approval: "Waiting for approval",
  outcome: "Waiting for a person to say what became of an effect",
  confirmation: "Waiting for an effect to be confirmed",
  cap: "Waiting at the project's cap",
  retry: "Waiting to ask the model again",
  agent: "Waiting for the remote agent",
  children: "Waiting for its child runs",
  action: "Waiting for an action stage",
};

/** What the run is busy with after an event, for a status line. */
export function activityAfter(event: JournalEvent, run: RunState): string {
  if (event.type === "run.created") return "Waiting for a worker";
  if (run.workflow) return "Waiting for its stages";
  if (event.type === "run.waiting") return WAITS[event.for];
  if (event.type === "workspace.preparing") return "Preparing the workspace";
  if (event.type === "check.started") return `Running the check ${event.name}`;
  if (run.verifying) return "Verifying";
  if (event.type === "agent.installing") return `Installing ${event.program}`;
  const call = run.openCalls[0] ?? run.own.running[0];
  return call
    ? `${call.name} ${subjectOf(call.args)}`
    : hasOutsideAgent(run)
      ? "The agent is working"
      : "Waiting for the model";
}
