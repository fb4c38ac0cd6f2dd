import { callsOf } from "@/server/run/calls";
import type { EventOf, JournalEvent } from "@/server/run/events";
import type { ToolCall } from "@/server/run/values";

/** One line of the story, with the events that it is made from. */
export type Entry = { key: string; events: JournalEvent[] } & (
  | { kind: "setup" | "verification" }
  | { kind: "words"; event: EventOf<"model.replied"> }
  | { kind: "call"; call: ToolCall }
  | { kind: "event"; event: JournalEvent }
);

export interface Chapter {
  title: string;
  entries: Entry[];
}

/** Groups a journal by attempt, and gathers the events of each call, set-up and verification into one entry. */
export function storyOf(events: JournalEvent[]): Chapter[] {
  let chapter: Chapter = { title: "Start", entries: [] };
  const chapters = [chapter];
  const calls = new Map<string, Entry>();
  const approvals = new Map<string, Entry | undefined>();
  /** The set-up, call or verification under way, to which events that name no owner belong. */
  let open: Entry | undefined;

  const add = (entry: Entry): Entry => {
    chapter.entries.push(entry);
    return entry;
  };
  const attach = (entry: Entry | undefined, event: JournalEvent): void => {
    if (entry) entry.events.push(event);
    else add({ kind: "event", key: String(event.seq), event, events: [event] });
  };

  for (const event of events) {
    const own = { key: String(event.seq), events: [event] };
    switch (event.type) {
      case "run.leased":
        open = undefined;
        break;
      case "run.waiting":
      case "run.cancelled":
      case "policy.loaded":
      case "tools.offered":
      case "effect.prepared":
      case "effect.moved":
      case "effect.deferred":
      case "subagent.started":
      case "subagent.finished":
        break;
      case "attempt.started":
        chapters.push((chapter = { title: `Attempt ${event.attempt}`, entries: [] }));
        break;
      case "workspace.preparing":
        open = add({ kind: "setup", ...own });
        break;
      case "verification.started":
        // Attested work has no attempt to open a chapter.
        if (chapters.length === 1) chapters.push((chapter = { title: "Attested work", entries: [] }));
        open = add({ kind: "verification", ...own });
        break;
      case "workspace.prepared":
        if (open?.kind === "setup") attach(open, event);
        else add({ kind: "setup", ...own });
        open = undefined;
        break;
      case "verification.finished":
        attach(open, event);
        open = undefined;
        break;
      case "model.replied":
        if (hasWords(event)) add({ kind: "words", event, ...own });
        for (const [index, call] of callsOf(event.reply, event.turn).entries()) {
          calls.set(call.id, add({ kind: "call", call, key: `${event.seq}.${index}`, events: [event] }));
        }
        break;
      case "approval.requested":
        approvals.set(event.request.id, calls.get(event.request.callId));
        attach(approvals.get(event.request.id), event);
        break;
      case "approval.answered":
      case "approval.expired":
        attach(approvals.get(event.approvalId), event);
        break;
      case "call.started":
        open = calls.get(event.callId);
        attach(open, event);
        break;
      case "call.finished":
        attach(calls.get(event.callId), event);
        open = undefined;
        break;
      case "workspace.changed":
      case "network.visited":
      case "memory.recorded":
      case "agent.claimed":
      case "check.started":
      case "check.finished":
      case "judge.replied":
      case "sentence.ruled":
        attach(open, event);
        break;
      case "run.finished":
        open = undefined;
        chapters.push((chapter = { title: "End", entries: [] }));
        attach(undefined, event);
        break;
      case "run.created":
      case "run.interrupted":
      case "model.failed":
      case "budget.exhausted":
      case "review.recorded":
        attach(undefined, event);
        break;
      default:
        event satisfies never;
    }
  }
  return chapters;
}

/** Words alone are shown as the `finish` that they count as. A reply that asks for nothing is shown so that it is not missed. */
function hasWords({ reply, turn }: EventOf<"model.replied">): boolean {
  if (reply.ending !== "complete" || callsOf(reply, turn).length === 0) return true;
  const hasCalls = reply.parts.some(({ type }) => type === "call");
  return reply.parts.some(
    (part) => part.type !== "call" && part.text.trim() !== "" && (hasCalls || part.type === "reasoning"),
  );
}

export function eventsOf<Type extends JournalEvent["type"]>({ events }: Entry, type: Type): EventOf<Type>[] {
  return events.filter((event): event is EventOf<Type> => event.type === type);
}
