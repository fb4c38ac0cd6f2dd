import { contractFor } from "@/server/contract/candidates";
import type { PlannedChild } from "./child-events";
import { childOf } from "./children";
import type { Entrant } from "./contest-events";
import type { EventOf } from "./events";
import type { Child } from "./family-state";
import { withPastOf } from "./fold-children";
import type { Stop, Verdict } from "./records";
import type { RunState } from "./state";

export type ContestStep = { id: string } & (
  { kind: "plan_candidates" | "choose_candidate" } | { kind: "finish"; verdict: Verdict; stop: Stop | null }
);

export function winnerOf(run: Pick<RunState, "contest" | "family">): Child | undefined {
  return childOf(run, run.contest?.choice?.ranking[0]);
}

export function entrantOf({ contest, family }: RunState, childId: string | undefined): Entrant | undefined {
  return contest?.entrants[family.children.findIndex(({ runId }) => runId === childId)];
}

export function plannedCandidate({ contract }: RunState, entrant: Entrant, runId: string): PlannedChild {
  return { runId, role: "candidate", label: entrant.name, budget: contractFor(contract, entrant).budget };
}

/** What such a run does while none of its candidates is at work. */
export function contestStep(run: RunState): ContestStep {
  const report = winnerOf(run)?.report;
  // A cancel says more than the budget at which the winner had stopped before it.
  if (report)
    return { id: "finish", kind: "finish", verdict: report.verdict, stop: report.stop && (run.stop ?? report.stop) };
  if (run.family.children.length > 0) return { id: "choose", kind: "choose_candidate" };
  if (run.stop) return { id: "finish", kind: "finish", verdict: "stopped", stop: run.stop };
  return { id: "candidates", kind: "plan_candidates" };
}

/** From here on, the run reads as the winner's. Only its cost, time and turns are those of all the candidates. */
export function chosen(run: RunState, event: EventOf<"candidate.chosen">): Partial<RunState> | undefined {
  const { ranking, reason, checkpoints, turn } = event;
  const [entrant, report] = [entrantOf(run, ranking[0]), childOf(run, ranking[0])?.report];
  if (!run.contest || !entrant || !report) return undefined;
  return {
    ...withPastOf(run, report),
    contest: { ...run.contest, choice: { ranking, reason } },
    contract: { ...run.contract, agent: entrant.agent },
    model: entrant.model,
    fallback: entrant.fallback,
    summariser: entrant.summariser,
    harness: entrant.harness,
    policy: event.policy,
    plan: event.plan,
    checkpoints,
    tree: checkpoints.at(-1)?.tree ?? run.base.tree,
    unapprovedPaths: event.unapproved,
    deletedFiles: event.deleted,
    verifications: event.verifications,
    attempt: event.attempt,
    turn,
    family: { ...run.family, turns: run.family.turns - turn },
    messages: event.messages.map(({ read, ...message }) => ({ ...message, afterTurn: read ? -1 : turn })),
    unavailable: event.unavailable,
    context: { ...run.context, failedSummaries: event.failedSummaries },
    recovery: { ...run.recovery, fallbackFrom: event.fallbackFrom },
    proxy: { ...run.proxy, ...event.proxy },
    own: { ...run.own, unasked: event.unasked },
  };
}
