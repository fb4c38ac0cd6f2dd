import { newId } from "@/server/base/ids";
import type { Journal } from "@/server/journal/journal";
import { withSignals } from "@/server/journal/signals";
import type { EventOf } from "@/server/run/events";
import { MAX_OPEN_REMOTE_CALLS, remoteRefusal } from "@/server/run/remote";
import type { RunState } from "@/server/run/state";
import type { ToolCall } from "@/server/run/values";
import { answerOf, type Answer } from "../outside/answer";
import { anotherAttempt, awaitsAgent, ending, stillWaiting, waitsForPerson } from "./standing";
import { watch } from "./watch";

type Result = EventOf<"call.finished">;

const NO_SUCH_CALL: Answer = { isError: true, text: "There is no such call to wait for." };

/** Leaves a call for the run's worker. It comes back as soon as a person is needed, so that the agent can say so. */
export async function makeCall(
  journal: Journal,
  run: RunState,
  asked: Omit<ToolCall, "id">,
  signal: AbortSignal,
): Promise<Answer> {
  // An agent that was told to wait and tries again would otherwise queue the same effect twice.
  const refusal = remoteRefusal(run) ?? (waitsForPerson(run) ? "The run waits for a person." : undefined);
  if (refusal) return notMade(refusal);
  const id = newId("call");
  const isSent = await withSignals(journal, run.runId, async ({ tx, status, send }) => {
    const waiting = await tx.signal.count({ where: { runId: run.runId, id: { startsWith: "call_" } } });
    if (status === "finished" || waiting >= MAX_OPEN_REMOTE_CALLS) return false;
    return send(id, { type: "agent.called", call: { ...asked, id } });
  });
  if (!isSent) return notMade("The run has ended, or too many calls are under way.");
  return follow(journal, run, { id, endsAtPerson: true }, signal);
}

/** The result of an earlier call, by default the last. */
export async function awaitCall(
  journal: Journal,
  run: RunState,
  callId: string | undefined,
  signal: AbortSignal,
): Promise<Answer> {
  const { prisma } = journal.database;
  const { runId } = run;
  const [queued] = await prisma.signal.findMany({
    where: { runId, id: callId ?? { startsWith: "call_" } },
    orderBy: { createdAt: "desc" },
    take: 1,
  });
  const stored = async (type: string, text: string): Promise<unknown> => {
    const where = { runId, type, body: { contains: text } };
    return JSON.parse((await prisma.event.findFirst({ where, orderBy: { seq: "desc" } }))?.body ?? "null");
  };
  const called = queued ? null : ((await stored("agent.called", callId ?? "")) as EventOf<"agent.called"> | null);
  const id = queued?.id ?? called?.call.id;
  if (id === undefined || (callId ?? id) !== id) return NO_SUCH_CALL;
  const result = (await stored("call.finished", `"callId":"${id}"`)) as Result | null;
  // The journal also holds the calls that the run refused, and they never get a result.
  if (called && !result && called.seq <= run.head.seq && !run.openCalls.some((call) => call.id === id)) {
    const last = run.openCalls.at(-1) ?? run.outside.lastCall?.call;
    return callId === undefined && last ? awaitCall(journal, run, last.id, signal) : NO_SUCH_CALL;
  }
  // One from after `run` was read is met on the way.
  return follow(journal, run, { id, result: result && result.seq <= run.head.seq ? result : undefined }, signal);
}

interface Followed {
  id: string;
  result?: Result | undefined;
  endsAtPerson?: boolean;
}

async function follow(journal: Journal, from: RunState, call: Followed, signal: AbortSignal): Promise<Answer> {
  let { result } = call;
  let before = from;
  const { run, found } = await watch(journal, from, signal, (now, event) => {
    const refusal = event?.type === "agent.called" && event.call.id === call.id && remoteRefusal(before);
    before = now;
    if (refusal) return notMade(refusal);
    if (event?.type === "call.finished" && event.callId === call.id) result = event;
    if (result && (result.tool !== "finish" || result.status !== "ok")) return answerOf(result);
    if (now.finished) return ending(now);
    if (result && awaitsAgent(now)) return anotherAttempt(now);
    return call.endsAtPerson && waitsForPerson(now) ? stillWaiting(now, call.id) : undefined;
  });
  return found ?? stillWaiting(run, call.id);
}

function notMade(cause: string): Answer {
  return { isError: true, text: `The call was not made. ${cause} Call wait to learn how the run stands.` };
}
