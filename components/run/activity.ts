import { capSentence } from "@/server/receipt/spend-sentences";
import { waitOf, type Wait } from "@/server/run/decide";
import type { JournalEvent } from "@/server/run/events";
import { holdWords } from "@/server/run/holds";
import { hasOutsideAgent } from "@/server/run/outside";
import type { RunState } from "@/server/run/state";
import type { RunStatus } from "@/server/run/summary";

export interface Activity {
  status: RunStatus;
  /** What the run is doing, as a sentence. */
  doing: string;
  /** It waits out a pause that a person may end. */
  backingOff?: boolean;
}

const WAITS: Record<Wait["for"], Activity> = {
  approval: { status: "waiting", doing: "Waiting for an approval." },
  outcome: { status: "waiting", doing: "Waiting for a person to say what became of an effect." },
  confirmation: { status: "queued", backingOff: true, doing: "Waiting for an effect to be confirmed." },
  agent: { status: "running", doing: "Waiting for the remote agent's next call." },
  children: { status: "running", doing: "Waiting for its child runs." },
  action: { status: "running", doing: "Waiting for an action stage." },
  cap: { status: "waiting", doing: "Waiting at a cap of the project." },
  retry: { status: "queued", backingOff: true, doing: "Waiting to ask the model again." },
};

export const CHILD_WAITS: Activity = { status: "waiting", doing: "A child run waits for a person." };

export function activityOf(run: RunState, last: JournalEvent): Activity {
  if (run.finished) return { status: "finished", doing: "The run has finished." };
  if (run.paused) {
    const cause = run.paused.hold ? `Held by ${holdWords(run.paused.hold)}` : "Paused";
    return { status: "paused", doing: `${cause}. It holds no worker and uses no minutes.` };
  }
  if (last.type === "run.created") return { status: "queued", doing: "Waiting for a worker." };
  if (last.type === "run.interrupted")
    return { status: "queued", backingOff: true, doing: "Interrupted. Belay will try again." };
  const wait = waitOf(run);
  if (run.cap?.brief) return { status: "queued", doing: capSentence(run.cap) };
  return wait ? WAITS[wait.for] : { status: "running", doing: workOf(run, last) };
}

function workOf(run: RunState, last: JournalEvent): string {
  if (run.workflow) return "Working through its stages.";
  if (run.contest) return run.family.children.length > 0 ? "Picking the winner." : "Starting the candidates.";
  if ((!run.prepared && !run.attested) || last.type === "workspace.preparing") return "Setting up the workspace.";
  if ((run.verifying && run.reservation) || last.type === "judge.replied" || last.type === "sentence.ruled")
    return "The judge is ruling on the sentences.";
  if (run.verifying || run.claimedDone || run.attested) return "Verifying a fresh copy of the result.";
  if (last.type === "agent.installing") return "Installing the agent.";
  if (run.openCalls.length + run.own.running.length > 0) return "Running a call.";
  return hasOutsideAgent(run) && run.proxy.open.length === 0
    ? "The agent is working."
    : "Waiting for the model's reply.";
}
