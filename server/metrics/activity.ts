import { brokenChain } from "@/server/journal/chain";
import { historyOf } from "@/server/journal/history";
import type { Journal } from "@/server/journal/journal";
import { isSubagent } from "@/server/run/children";
import type { EventOf, JournalEvent } from "@/server/run/events";
import type { FailureClass } from "@/server/run/recovery";
import { unfinishedCall, type RunState } from "@/server/run/state";

/** What one journal shows beyond its last state. A child's events are in a journal of its own. */
export interface Activity {
  run: RunState;
  usd: Record<"agent" | "subagent" | "summariser" | "judge", number>;
  ms: Record<"model" | "tool" | "setup" | "check", number>;
  /** One key for each failed call. Equal keys are the same tool with the same arguments. */
  failedCalls: string[];
  /** The tool of each call that was made or refused. */
  calls: string[];
  refusedCalls: number;
  failureClasses: FailureClass[];
  compactions: number;
  raises: number;
  /** One key for each message, pause and cancel. A child's copy has the key of its parent's. */
  orders: string[];
  settledEffects: number;
}

/** `headSeq` is how far the journal is known to reach. */
export async function readActivity(
  journal: Journal,
  { id, headSeq }: { id: string; headSeq: number },
): Promise<Activity> {
  const activity = await activityIn(historyOf(journal, id));
  const reached = activity?.run.head.seq ?? 0;
  if (!activity || reached < headSeq) throw brokenChain(id, reached + 1);
  return activity;
}

export async function activityIn(
  history: AsyncIterable<{ event: JournalEvent; run: RunState }>,
): Promise<Activity | undefined> {
  let activity: Activity | undefined;
  for await (const { event, run } of history) {
    activity ??= noActivity(run);
    note(activity, event);
    activity.run = run;
  }
  return activity;
}

function noActivity(run: RunState): Activity {
  return {
    run,
    usd: { agent: 0, subagent: 0, summariser: 0, judge: 0 },
    ms: { model: 0, tool: 0, setup: 0, check: 0 },
    failedCalls: [],
    calls: [],
    refusedCalls: 0,
    failureClasses: [],
    compactions: 0,
    raises: 0,
    orders: [],
    settledEffects: 0,
  };
}

/** `activity.run` is still the state before the event. */
function note(activity: Activity, event: JournalEvent): void {
  const { run, usd, ms } = activity;
  if ("recovery" in event && event.recovery) activity.failureClasses.push(event.recovery.class);
  switch (event.type) {
    case "model.replied":
    case "proxy.replied":
      usd[isSubagent(run) ? "subagent" : "agent"] += event.reply.usage.usd ?? 0;
      ms.model += event.durationMs;
      break;
    case "judge.replied":
      usd.judge += event.reply.usage.usd ?? 0;
      ms.check += event.durationMs;
      break;
    case "context.compacted":
      usd.summariser += event.usage?.usd ?? 0;
      activity.compactions += 1;
      break;
    case "workspace.prepared":
    case "verification.finished":
      ms.setup += event.setup?.durationMs ?? 0;
      break;
    case "check.finished":
      ms.check += event.result.outcome?.durationMs ?? 0;
      break;
    case "call.finished":
      noteCall(activity, event);
      break;
    case "budget.raised":
      activity.raises += 1;
      break;
    case "run.paused":
    case "run.cancelled":
    case "message.sent":
      // A hold is about the project, and says nothing of how this run went.
      if ("hold" in event) break;
      activity.orders.push(JSON.stringify([event.type, event.by.id, "text" in event ? event.text : event.reason]));
      break;
    case "effect.moved":
      if (event.by && (event.state === "verified" || event.state === "failed")) activity.settledEffects += 1;
      break;
    default:
  }
}

function noteCall(activity: Activity, event: EventOf<"call.finished">): void {
  const { callId, tool, status, decision, recovery } = event;
  // A subagent's time is in its own journal.
  if (tool !== "delegate") activity.ms.tool += event.durationMs ?? 0;
  if (tool !== "finish") activity.calls.push(tool);
  if (status === "ok" || status === "denied") return;
  if (decision || recovery?.class === "permission_denied") activity.refusedCalls += 1;
  else activity.failedCalls.push(JSON.stringify([tool, inOrder(unfinishedCall(activity.run, callId)?.args)]));
}

function inOrder(args: unknown): unknown {
  if (typeof args !== "object" || args === null) return args;
  return Object.entries(args).toSorted(([one], [other]) => (one < other ? -1 : 1));
}
