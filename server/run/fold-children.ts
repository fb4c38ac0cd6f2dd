import type { Parent, Report } from "./child-events";
import { childOf } from "./children";
import type { EventOf, JournalEvent } from "./events";
import type { Child, FamilyState } from "./family-state";
import type { Cost, RunState } from "./state";

export const NO_FAMILY: FamilyState = { children: [], turns: 0, spentUsd: 0 };

/** How a child's first state differs from any other run's. */
export function bornOf(parent: Parent, { base }: EventOf<"run.created">): Partial<RunState> {
  const { checkpoints, policy, memories, effects, callCounts, untrustedTools, reachedHosts } = parent;
  return {
    parent,
    tree: checkpoints.at(-1)?.tree ?? base.tree,
    checkpoints,
    policy,
    memories,
    messages: parent.messages.map((message) => ({ ...message, afterTurn: 0 })),
    effects,
    callCounts,
    untrustedTools,
    reachedHosts,
    plan: parent.plan,
    reds: parent.reds,
    unapprovedPaths: parent.unapproved,
    deletedFiles: parent.deleted,
  };
}

/** The part of the fold that follows a run's children. It sees every event, beside the other parts. */
export function changesByChildren(run: RunState, event: JournalEvent): Partial<RunState> | undefined {
  const { family } = run;
  switch (event.type) {
    case "child.planned": {
      const { child } = event;
      return {
        family: { ...family, children: [...family.children, { ...child, turn: run.turn, fromMs: run.activeMs }] },
        openCalls: run.openCalls.map((call) => (call.id === child.callId ? { ...call, childId: child.runId } : call)),
      };
    }
    case "child.started":
      return { family: withChild(family, event.childId, { started: true, sharesScript: event.sharesScript }) };
    case "child.ended":
      return { family: withChild(family, event.childId, { ended: true }) };
    case "child.reported":
      return reported(run, event);
    case "run.cancelled":
      return { family: { ...family, cancel: { by: event.by, reason: event.reason } } };
    case "subagent.finished":
      return run.parent && { family: { ...family, summary: event.summary } };
    default:
      return undefined;
  }
}

function reported(run: RunState, { childId, report }: EventOf<"child.reported">): Partial<RunState> | undefined {
  const child = childOf(run, childId);
  if (!child) return undefined;
  const { turns, spentUsd } = run.family;
  return {
    family: {
      ...withChild(run.family, childId, { report }),
      turns: turns + report.turns,
      spentUsd: spentUsd + report.spentUsd,
    },
    cost: sumOf(run.cost, report.cost),
    // Children that work side by side use the same minutes.
    activeMs: Math.max(run.activeMs, child.fromMs + report.activeMs),
    sandboxDriver: run.sandboxDriver ?? report.sandboxDriver,
    sandboxGaps: [...new Set([...run.sandboxGaps, ...(report.sandboxGaps ?? [])])],
    unsandboxed: run.unsandboxed || report.unsandboxed,
    interruptions: 0,
    ...(child.role !== "candidate" && withPastOf(run, report)),
  };
}

/** What the child did now counts as the run's own doing, for policy and for the receipt. */
export function withPastOf(run: RunState, report: Report): Partial<RunState> {
  const callCounts = new Map(Object.entries(run.callCounts));
  for (const [tool, count] of Object.entries(report.callCounts))
    callCounts.set(tool, (callCounts.get(tool) ?? 0) + count);
  const refused = report.refusedHosts.filter(({ host }) => !run.refusedHosts.some((seen) => seen.host === host));
  return {
    callCounts: Object.fromEntries(callCounts),
    effects: [...run.effects, ...report.effects],
    reusedEffects: [...run.reusedEffects, ...report.reusedEffects],
    memories: [...run.memories, ...report.memories],
    reds: [...run.reds, ...report.reds],
    approvals: [...run.approvals, ...report.approvals],
    untrustedTools: [...new Set([...run.untrustedTools, ...report.untrustedTools])],
    reachedHosts: [...new Set([...run.reachedHosts, ...report.reachedHosts])],
    refusedHosts: [...run.refusedHosts, ...refused],
  };
}

export function sumOf(one: Cost, other: Cost): Cost {
  const possibleUsd = (one.possibleUsd ?? 0) + (other.possibleUsd ?? 0);
  return {
    usd: one.usd === null || other.usd === null ? null : one.usd + other.usd,
    ...(possibleUsd > 0 && { possibleUsd }),
    inputTokens: one.inputTokens + other.inputTokens,
    outputTokens: one.outputTokens + other.outputTokens,
    estimated: one.estimated || other.estimated,
  };
}

function withChild(family: FamilyState, childId: string, change: Partial<Child>): FamilyState {
  const children = family.children.map((child) => (child.runId === childId ? { ...child, ...change } : child));
  return { ...family, children };
}
