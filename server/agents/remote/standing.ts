import { faultsIn } from "@/server/context/parts/failure";
import { notVerifiedOf } from "@/server/receipt/not-verified";
import { decide, waitOf } from "@/server/run/decide";
import { needsPerson } from "@/server/run/effects";
import { pendingApprovals, type RunState } from "@/server/run/state";
import type { Answer } from "../outside/answer";

/** Nothing is under way, and the next move is the agent's. */
export function awaitsAgent(run: RunState): boolean {
  return !run.finished && decide(run).length === 0 && waitOf(run)?.for === "agent";
}

export function waitsForPerson(run: RunState): boolean {
  return Boolean(run.paused) || pendingApprovals(run).length > 0 || (!run.finished && run.effects.some(needsPerson));
}

/** What keeps a call from having its result. */
export function stillWaiting(run: RunState, callId?: string): Answer {
  const [approval] = pendingApprovals(run);
  const cause = run.paused
    ? "A person has paused the run."
    : approval
      ? `A person has to answer ${approval.id} in Belay: ${approval.reason}`
      : waitsForPerson(run)
        ? "A person has to say what became of an effect."
        : run.claimedDone
          ? "Belay is verifying your work."
          : run.attempt === 0
            ? "Belay is setting the workspace up."
            : "It is still under way.";
  const args = callId === undefined ? "" : ` with ${JSON.stringify({ call: callId })}`;
  return { text: `No result yet. ${cause}\nDo not send the call again. Call wait${args} until it gives the result.` };
}

export function ending(run: RunState): Answer {
  const { verdict, stop } = run.outcomes.at(-1) ?? {};
  // A hidden check's reason is for people.
  const gaps = notVerifiedOf(run, run.finished?.changes ?? []).map(({ name }) => name);
  const lines = [`The run has finished. Verdict: ${verdict}.`, stop?.detail];
  if (gaps.length > 0) lines.push(`Not verified: ${gaps.join("; ")}`);
  return { text: `${lines.filter(Boolean).join("\n")}\nThere is nothing more to do.` };
}

/** After a claim that did not end the run. */
export function anotherAttempt(run: RunState): Answer {
  const failed = run.verifications.at(-1);
  if (!failed || run.claimWithdrawn) return { text: "A person wrote to you meanwhile. Call read_brief." };
  const left = `This is attempt ${run.attempt} of ${run.contract.budget.attempts}.`;
  const opening = `Verification failed. Your changes are still there: fix the cause, then finish again. ${left}`;
  return { isError: true, text: [opening, ...faultsIn(failed)].join("\n\n") };
}
