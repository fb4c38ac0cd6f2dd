import type { Parent, PlannedChild, Report } from "./child-events";
import { turnsUsed } from "./children";
import type { Effect } from "./effects";
import { noteId } from "./memory";
import { hasAgentInSandbox } from "./outside";
import type { Memory } from "./records";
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
    plan: run.plan,
    reds: run.reds,
    unapproved: run.unapprovedPaths,
    deleted: run.deletedFiles,
  };
}

/** Without those that a child was born knowing of. */
export function ownEffects({ effects, parent }: Pick<RunState, "effects" | "parent">): Effect[] {
  return parent ? effects.slice(parent.effects.length) : effects;
}

/** What a finished child has added to what it began with. `effects` are those that it sent, as they stand now. */
export function reportOf(child: RunState, added: Pick<Report, "effects" | "changed" | "memories">): Report {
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
    cost: isUnmetered(child) ? { ...cost, usd: null } : cost,
    spentUsd: child.spentUsd + child.family.spentUsd,
    callCounts: Object.fromEntries(counts),
    reds: child.reds.slice(parent.reds.length),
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
    ...(child.sandboxGaps.length > 0 && { sandboxGaps: child.sandboxGaps }),
    unsandboxed: child.unsandboxed,
  };
}

/** A child's own notes, as its parent holds them. Notes go by their place, and a sibling's may have come in first. */
export function notesFrom({ memories, parent }: RunState, into: Pick<RunState, "memories">): Memory[] {
  const inherited = parent?.memories.length ?? 0;
  const own = memories.slice(inherited);
  const moved = new Map(own.map((_, index) => [noteId(inherited + index), noteId(into.memories.length + index)]));
  return own.map((note) => ({ ...note, replaces: moved.get(note.replaces ?? "") ?? note.replaces }));
}

/** An outside agent that asked Belay's proxy for nothing, and had the network, may have paid for a model elsewhere. */
export function isUnmetered(run: RunState): boolean {
  const { inputTokens, outputTokens } = run.cost;
  return hasAgentInSandbox(run) && inputTokens + outputTokens === 0 && run.reachedHosts.length > 0;
}
