import { changesByWorkflowEvent } from "@/server/workflow/fold";
import { chosen } from "./contest";
import { deliveriesAfter } from "./delivery";
import type { EventOf, JournalEvent } from "./events";
import { changesByCallEvent } from "./fold-calls";
import { changesByChildren } from "./fold-children";
import { changesByContext } from "./fold-context";
import { changesByControlEvent } from "./fold-control";
import { firstState } from "./fold-created";
import { changesByJobs } from "./fold-jobs";
import { changesByOutside } from "./fold-outside";
import { changesByOwnCalls } from "./fold-own-calls";
import { planAfter } from "./fold-plan";
import { changesByProxy } from "./fold-proxy";
import { changesByRecovery } from "./fold-recovery";
import { spendAfter } from "./fold-spend";
import { changesByTurnEvent } from "./fold-turns";
import { changesByVerificationEvent } from "./fold-verification";
import { changesByWorkspaceEvent, union } from "./fold-workspace";
import { knowledgeAfter } from "./knowledge";
import { memoryIn } from "./memory";
import { wasAway } from "./outside";
import { headOf, type RunState } from "./state";
import { budgetStop, cancelStop } from "./stops";

/** The state after one more event. The first event of a journal needs no state. */
export function fold(run: RunState | undefined, event: JournalEvent): RunState {
  if (event.type === "run.created") return firstState(event);
  if (!run) throw new Error(`A journal must begin with run.created, not ${event.type}.`);
  const endsWait = event.type === "run.leased" || event.type === "run.woken";
  const charged = (!endsWait || (run.outside.isAwaited && !wasAway(run, event.at))) && !run.finished;
  // A copy that is then assigned to keeps the state's shape, which is several times faster than more spreads.
  const next = { ...run };
  next.head = headOf(event);
  if (charged && event.at !== run.head.at) next.activeMs += Math.max(0, Date.parse(event.at) - Date.parse(run.head.at));
  Object.assign(
    next,
    changesBy(run, event),
    changesByRecovery(run, event),
    changesByOutside(run, event),
    changesByOwnCalls(run, event),
    changesByChildren(run, event),
    changesByJobs(run, event),
    spendAfter(run, event),
  );
  return Object.assign(next, changesByProxy(next, event), changesByContext(run, next, event));
}

export function foldAll(events: JournalEvent[]): RunState {
  const run = events.reduce<RunState | undefined>(fold, undefined);
  if (!run) throw new Error("A journal cannot be empty.");
  return run;
}

/** Names every event, so that the compiler asks where a new one belongs. Those that change nothing here have a part in `fold`, or none. */
function changesBy(run: RunState, event: Exclude<JournalEvent, { type: "run.created" }>): Partial<RunState> {
  switch (event.type) {
    case "run.leased":
    case "run.woken":
      return "toRest" in event || isBackingOff(run, event.at) ? {} : { retryAt: null };
    case "run.interrupted":
      return { interruptions: run.interruptions + 1 };
    case "run.cancelled":
      return run.finished ? {} : { stop: cancelStop(event), paused: null, holds: [] };
    case "run.paused":
    case "run.resumed":
    case "message.sent":
    case "budget.raised":
    case "effects.inherited":
    case "effect.reused":
      return changesByControlEvent(run, event);
    case "policy.loaded":
      return { policy: event.layers, unapprovedPaths: union(run.unapprovedPaths, event.unapproved ?? []) };
    case "tools.offered":
      return offered(run, event);
    case "run.waiting":
    case "spend.reserved":
    case "spend.released":
    case "spend.capped":
    case "caps.changed":
    case "workspace.preparing":
    case "check.started":
    case "attempt.taken":
    case "context.compacted":
    case "agent.started":
    case "agent.invited":
    case "job.started":
    case "job.printed":
    case "job.ended":
    case "agent.said":
    case "agent.called":
    case "agent.failed":
    case "agent.installing":
    case "agent.prompted":
    case "agent.acted":
    case "call.granted":
    case "child.planned":
    case "child.started":
    case "child.ended":
    case "child.reported":
    case "proxy.requested":
    case "proxy.replied":
    case "proxy.failed":
    case "proxy.refused":
      return {};
    case "stage.began":
    case "stage.assigned":
    case "stage.rechecking":
    case "stage.reported":
    case "stage.ended":
    case "action.requested":
    case "action.posted":
    case "action.answered":
    case "workflow.joined":
    case "workflow.looped":
      return changesByWorkflowEvent(run, event);
    case "candidate.chosen":
      return chosen(run, event) ?? {};
    case "workspace.prepared":
    case "workspace.changed":
    case "network.visited":
      return changesByWorkspaceEvent(run, event);
    case "attempt.started":
    case "model.replied":
    case "model.failed":
      return changesByTurnEvent(run, event);
    case "verification.started":
    case "check.finished":
    case "judge.replied":
    case "sentence.ruled":
    case "verification.finished":
      return changesByVerificationEvent(run, event);
    case "memory.recorded":
      return { memories: [...run.memories, memoryIn(run.runId, event)] };
    case "project.surveyed":
    case "instructions.loaded":
    case "documents.listed":
    case "skill.used":
      return { knowledge: knowledgeAfter(run.knowledge, event) };
    case "memory.recalled":
      return { briefing: event.briefing };
    case "plan.updated":
      return { plan: planAfter(run, event) };
    case "red.checked":
      return { reds: [...run.reds, event.red] };
    case "agent.claimed":
      // The gateway lets a claim through only once every gated path has been approved or put back.
      return { claimedDone: true, lastClaim: event.summary, unapprovedPaths: [] };
    case "budget.exhausted":
      return { stop: budgetStop(run, event.budget) };
    case "run.finished":
      return {
        finished: event,
        paused: null,
        holds: [],
        outcomes: [{ verdict: event.verdict, stop: event.stop, head: headOf(event) }],
      };
    case "delivery.moved":
      return { deliveries: deliveriesAfter(run.deliveries, event) };
    case "review.recorded":
      return { review: event };
    case "review.audited":
      return { audit: event };
    default:
      return changesByCallEvent(run, event);
  }
}

/** A signal wakes a run at any time. An effect may then be looked at early, but a provider is left alone. */
function isBackingOff({ retryAt, openCalls }: RunState, at: string): boolean {
  return retryAt !== null && openCalls.length === 0 && Date.parse(at) < Date.parse(retryAt);
}

function offered(run: RunState, { source, tools, problem }: EventOf<"tools.offered">): Partial<RunState> {
  const order = run.pinnedTools.map(({ declaration }) => declaration.name);
  const others = Object.entries(run.unavailable).filter(([name]) => name !== source);
  return {
    // A stable order keeps the prompt's prefix cached.
    tools: [...run.tools.filter((tool) => tool.source !== source), ...tools].toSorted(
      (a, b) => order.indexOf(a.source) - order.indexOf(b.source),
    ),
    unavailable: Object.fromEntries(problem === undefined ? others : [...others, [source, problem]]),
  };
}
