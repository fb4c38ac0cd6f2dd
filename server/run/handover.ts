import type { Parent, PlannedChild, Report } from "./child-events";
import { turnsUsed } from "./children";
import type { Effect } from "./effects";
import { isPending, type RunState } from "./state";

/** What a child begins with. Nothing of it changes while the child works, since the parent only waits. */
export function termsFor(run: RunState, { role, label, task, readOnly, tools }: PlannedChild): Parent {
  const { runId, checkpoints, policy, memories, callCounts, untrustedTools, reachedHosts } = run;
  return {
    runId,
    rootId: run.parent?.rootId ?? runId,
    role,
    label,
    task,
    readOnly,
    tools,
    checkpoints,
    policy,
    memories,
    messages: run.messages.map(({ by, text, at }) => ({ by, text, at })),
    effects: run.effects.filter(({ sends }) => sends > 0).map((effect) => ({ ...effect, result: undefined })),
    callCounts,
    untrustedTools,
    reachedHosts,
    unapproved: run.unapprovedPaths,
    deleted: run.deletedFiles,
  };
}

/** Without those that a child was born knowing of. */
export function ownEffects({ effects, parent }: Pick<RunState, "effects" | "parent">): Effect[] {
  return parent ? effects.slice(parent.effects.length) : effects;
}

/** What a finished child has added to what it began with. `effects` are those that it sent, as they stand now. */
export function reportOf(child: RunState, added: Pick<Report, "effects" | "changed">): Report {
  const { parent, finished, cost, activeMs, untrustedTools, reachedHosts, refusedHosts, reusedEffects } = child;
  if (!parent || !finished) throw new Error(`${child.runId} is not a child that has finished.`);
  const before = new Map(Object.entries(parent.callCounts));
  const counts = Object.entries(child.callCounts).map(([tool, count]) => [tool, count - (before.get(tool) ?? 0)]);
  return {
    head: { seq: child.head.seq, hash: child.head.hash },
    verdict: finished.verdict,
    stop: finished.stop,
    summary: child.family.summary,
    ...added,
    turns: turnsUsed(child),
    activeMs,
    cost,
    spentUsd: child.spentUsd + child.family.spentUsd,
    callCounts: Object.fromEntries(counts),
    memories: child.memories.slice(parent.memories.length),
    approvals: child.approvals.map((approval) => ({
      ...approval,
      request: { ...approval.request, preview: undefined },
      ...(isPending(approval) && { withdrawn: true }),
    })),
    untrustedTools,
    reachedHosts,
    refusedHosts,
    reusedEffects,
    sandboxDriver: child.sandboxDriver,
    unsandboxed: child.unsandboxed,
  };
}
