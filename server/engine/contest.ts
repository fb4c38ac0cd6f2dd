import { derivedId } from "@/server/base/ids";
import { refreshInherited } from "@/server/gateway/effects/inherited";
import { crashPoint } from "@/server/machine/crash-points";
import { rank, standingOf } from "@/server/receipt/ranking";
import { plannedCandidate } from "@/server/run/contest";
import type { EventOf } from "@/server/run/events";
import { hasOutsideAgent } from "@/server/run/outside";
import type { RunState } from "@/server/run/state";
import { loadFilesOf } from "./adopt-files";
import { readChild, type Parenting } from "./children";

/** One commit holds them all, so that none is left out after a crash. */
export function planCandidates({ lease }: Parenting): void {
  const { run } = lease;
  for (const [index, entrant] of (run.contest?.entrants ?? []).entries()) {
    const runId = derivedId("run", `${run.runId} candidate ${index}`);
    lease.record({ type: "child.planned", child: plannedCandidate(run, entrant, runId) });
  }
}

/** Ranks the finished candidates, and takes in the winner's files and evidence. */
export async function chooseCandidate({ journal, lease, bench }: Parenting): Promise<void> {
  const candidates = await Promise.all(lease.run.family.children.map(({ runId }) => readChild(journal, runId)));
  const choice = rank(candidates.map(standingOf));
  const winner = candidates.find(({ runId }) => runId === choice.ranking[0]);
  if (!winner) throw new Error(`${lease.run.runId} has no candidate to choose.`);
  await loadFilesOf(bench, winner);
  await bench.moveTo(winner.tree);
  await refreshInherited({ journal, recorder: lease });
  crashPoint("child.before_choice");
  const { checkpoints, verifications, attempt, turn, policy } = winner;
  lease.record({
    type: "candidate.chosen",
    ...choice,
    checkpoints,
    unapproved: winner.unapprovedPaths,
    deleted: winner.deletedFiles,
    verifications,
    attempt,
    turn,
    messages: messagesOf(winner, lease.run),
    unavailable: winner.unavailable,
    failedSummaries: winner.context.failedSummaries,
    fallbackFrom: winner.recovery.fallbackFrom,
    unasked: winner.own.unasked,
    proxy: { models: winner.proxy.models, refusals: winner.proxy.refusals },
    policy,
    plan: winner.plan,
  });
}

/** All that the winner was sent, then the run's messages that came too late for it. */
function messagesOf(winner: RunState, run: RunState): EventOf<"candidate.chosen">["messages"] {
  const sent = winner.messages.map(({ afterTurn, ...message }, index) => ({
    ...message,
    read: hasOutsideAgent(winner) ? index < winner.outside.told : winner.turn > afterTurn,
  }));
  const late = run.messages.filter(({ text }) => !sent.some((each) => each.text === text));
  return [...sent, ...late.map(({ by, text, at }) => ({ by, text, at, read: false }))];
}
