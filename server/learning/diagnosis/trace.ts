import type { EventOf, JournalEvent } from "@/server/run/events";
import { fold } from "@/server/run/fold";
import type { CallResult } from "@/server/run/records";
import type { FailureClass } from "@/server/run/recovery";
import { unfinishedCall, type RunState } from "@/server/run/state";
import { unservedAfter, type Unserved } from "../unserved";

/** A finished call, with what the journal says of it elsewhere. */
export interface TracedCall extends Pick<CallResult, "tool" | "status" | "output" | "decision"> {
  /** Of its `call.finished`. */
  seq: number;
  args: Record<string, unknown>;
  /** The tool and its arguments. Equal calls have equal ones. */
  identity: string;
  attempt: number;
  turn: number;
  /** The files after it. */
  tree: string;
  /** Why it failed. Never `repeating`: a call in a loop keeps the class of the one that it repeats. */
  failure: FailureClass | undefined;
}

/** A finished verification, as the events that make it up. */
export interface TracedVerification {
  attempt: number;
  tree: string;
  claim: EventOf<"agent.claimed"> | undefined;
  checks: EventOf<"check.finished">[];
  end: EventOf<"verification.finished">;
}

/** A journal, arranged for the rules. */
export interface Trace {
  events: JournalEvent[];
  run: RunState;
  calls: TracedCall[];
  verifications: TracedVerification[];
  /** Each compaction that left turns out, with the number of the last such turn. */
  drops: { seq: number; attempt: number; upToTurn: number }[];
  /** The event from which the run could not go on, if there was one. */
  stoppedBy: JournalEvent | undefined;
  unserved: Unserved;
}

export function traceOf(events: JournalEvent[]): Trace {
  const [first, ...rest] = events;
  if (!first) throw new Error("A journal cannot be empty.");
  const run = fold(undefined, first);
  const trace: Trace = {
    events,
    run,
    calls: [],
    verifications: [],
    drops: [],
    stoppedBy: undefined,
    unserved: undefined,
  };
  let claim: TracedVerification["claim"];
  let checks: TracedVerification["checks"] = [];
  for (const event of rest) {
    const before = trace.run;
    const after = (trace.run = fold(before, event));
    trace.stoppedBy = after.stop ? (trace.stoppedBy ?? event) : undefined;
    trace.unserved = unservedAfter(trace.unserved, event, after);
    if (event.type === "call.finished") trace.calls.push(callOf(event, before, trace.calls));
    if (event.type === "agent.claimed") claim = event;
    if (event.type === "verification.started") checks = [];
    if (event.type === "check.finished") checks.push(event);
    if (event.type === "verification.finished" && before.verifying) {
      const { attempt, tree } = before.verifying;
      trace.verifications.push({ attempt, tree, claim, checks, end: event });
    }
    if ("compaction" in event && event.compaction?.dropped) {
      const upToTurn = before.turns[event.compaction.dropped - 1]?.number ?? before.turn;
      trace.drops.push({ seq: event.seq, attempt: before.attempt, upToTurn });
    }
  }
  return trace;
}

function callOf(event: EventOf<"call.finished">, run: RunState, earlier: TracedCall[]): TracedCall {
  const { seq, tool, status, output, decision, recovery } = event;
  const given = unfinishedCall(run, event.callId)?.args;
  const args = typeof given === "object" && given !== null ? (given as Record<string, unknown>) : {};
  const identity = JSON.stringify([tool, Object.entries(args).toSorted(([a], [b]) => (a < b ? -1 : 1))]);
  const failure =
    recovery?.class === "repeating" ? earlier.findLast((call) => call.identity === identity)?.failure : recovery?.class;
  const { attempt, turn, tree } = run;
  return { seq, tool, status, output, decision, args, identity, attempt, turn, tree, failure };
}

export function eventsOf<Type extends JournalEvent["type"]>({ events }: Trace, type: Type): EventOf<Type>[] {
  return events.filter((event): event is EventOf<Type> => event.type === type);
}

/** The verification of the run's result, if there is one. */
export function lastVerification({ verifications, run }: Trace): TracedVerification | undefined {
  const { taken } = run.recovery;
  const last = verifications.findLast(({ attempt }) => !taken || attempt === taken.attempt);
  return last?.tree === run.tree ? last : undefined;
}

export function failedChecks(verification: TracedVerification | undefined): EventOf<"check.finished">[] {
  return verification?.checks.filter(({ result }) => result.status === "failed") ?? [];
}
