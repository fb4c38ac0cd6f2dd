import { callsOf } from "@/server/run/calls";
import type { EventOf, JournalEvent } from "@/server/run/events";
import type { ToolFacts } from "@/server/run/rights";
import type { ToolCall } from "@/server/run/values";

/** One line of the story, with the events that it is made from. */
export type Entry = { key: string; events: JournalEvent[]; bySubagent?: boolean } & (
  | { kind: "setup" | "verification" }
  | { kind: "words"; event: EventOf<"model.replied"> }
  | { kind: "speech"; channel: EventOf<"agent.said">["channel"] }
  | { kind: "call"; call: ToolCall; tool?: ToolFacts | undefined }
  | { kind: "event"; event: JournalEvent }
);

export type CallEntry = Entry & { kind: "call" };

export interface Chapter {
  title: string;
  entries: Entry[];
}

/** Groups a journal by attempt, and gathers the events of each call, set-up and verification into one entry. */
export function storyOf(events: JournalEvent[]): Chapter[] {
  let chapter: Chapter = { title: "Start", entries: [] };
  const chapters = [chapter];
  let calls = new Map<string, Entry>();
  const tools = new Map<string, ToolFacts>();
  const effects = new Map<string, Entry | undefined>();
  /** While a subagent works: its parent's calls, and how many of them wait below its steps. */
  let parent: { calls: Map<string, Entry>; below: number } | undefined;
  const children = new Map<string, Entry | undefined>();
  const approvals = new Map<string, Entry | undefined>();
  /** The set-up, call or verification under way, to which events that name no owner belong. */
  let open: Entry | undefined;

  const add = (entry: Entry): Entry => {
    if (parent) entry.bySubagent = true;
    chapter.entries.splice(chapter.entries.length - (parent?.below ?? 0), 0, entry);
    return entry;
  };
  const addCalls = (event: JournalEvent, asked: ToolCall[]): void => {
    for (const [index, call] of asked.entries()) {
      const tool = tools.get(call.name);
      calls.set(call.id, add({ kind: "call", call, tool, key: `${event.seq}.${index}`, events: [event] }));
    }
  };
  const attach = (entry: Entry | undefined, event: JournalEvent): void => {
    if (entry) entry.events.push(event);
    else add({ kind: "event", key: String(event.seq), event, events: [event] });
  };

  /** Rules and tools are read when a call is about to be made, so they stand above the calls that are still to come. */
  const addNews = (event: JournalEvent): void => {
    const entry: Entry = { kind: "event", key: String(event.seq), event, events: [event], bySubagent: Boolean(parent) };
    const next = [...calls.values()].find((each) => eventsOf(each, "call.finished").length === 0);
    const place = next ? chapter.entries.lastIndexOf(next) : -1;
    if (place === -1) add(entry);
    else chapter.entries.splice(place, 0, entry);
  };

  for (const event of events) {
    const own = { key: String(event.seq), events: [event] };
    const goesOn = ["budget.raised", "model.replied", "agent.started", "agent.called"].includes(event.type);
    if (goesOn && chapter.title === "End") chapters.push((chapter = { title: "Reopened", entries: [] }));
    switch (event.type) {
      case "run.leased":
        open = undefined;
        break;
      case "run.woken":
      case "job.printed":
      case "run.waiting":
      case "spend.reserved":
        break;
      case "spend.released":
        if (event.mayBeBilled) attach(undefined, event);
        break;
      case "proxy.requested":
        if (event.loweredTo !== undefined) attach(undefined, event);
        break;
      case "spend.capped":
        if (!event.cap.brief) attach(undefined, event);
        break;
      case "run.created":
        attach(undefined, event);
        if (!event.rollback) break;
        chapters.push((chapter = { title: "Rollback", entries: [] }));
        addCalls(event, event.rollback.calls);
        break;
      case "tools.offered":
        for (const tool of event.tools) tools.set(tool.name, tool);
        if (event.problem || event.tools.some(({ kind }) => kind === "mcp")) addNews(event);
        break;
      case "policy.loaded":
        addNews(event);
        break;
      case "effect.prepared":
        effects.set(event.effectId, calls.get(event.callId));
        attach(effects.get(event.effectId), event);
        break;
      case "effect.moved":
      case "effect.deferred":
        attach(effects.get(event.effectId), event);
        if (chapter.title === "End") attach(undefined, event);
        break;
      case "subagent.started":
        parent = { calls, below: open ? chapter.entries.length - 1 - chapter.entries.indexOf(open) : 0 };
        calls = new Map();
        break;
      case "child.planned":
        if (chapters.length === 1) chapters.push((chapter = { title: "Candidates", entries: [] }));
        attach(calls.get(event.child.callId ?? ""), event);
        // A candidate belongs to no call, and has just become an entry.
        children.set(event.child.runId, calls.get(event.child.callId ?? "") ?? chapter.entries.at(-1));
        break;
      case "candidate.chosen":
        open = add({ kind: "event", event, ...own });
        break;
      case "child.started":
      case "child.ended":
        attach(children.get(event.childId), event);
        // A checkpoint that follows holds that child's files.
        open = children.get(event.childId);
        break;
      case "child.reported":
        attach(children.get(event.childId), event);
        break;
      case "subagent.finished":
        if (!parent) attach([...calls.values()].at(-1), event);
        calls = parent?.calls ?? calls;
        parent = undefined;
        break;
      case "attempt.started":
        chapters.push((chapter = { title: `Attempt ${event.attempt}`, entries: [] }));
        if (event.recovery) attach(undefined, event);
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
        addCalls(event, callsOf(event.reply, event.turn));
        break;
      case "agent.called":
        addCalls(event, [event.call]);
        break;
      case "agent.acted":
        addCalls(event, [event.call]);
        open = calls.get(event.call.id);
        break;
      case "agent.said": {
        const last = chapter.entries.at(-1);
        if (last?.kind === "speech" && last.channel === event.channel) attach(last, event);
        else add({ kind: "speech", channel: event.channel, ...own });
        break;
      }
      case "approval.requested":
        attach(calls.get(event.request.callId), event);
        // Belay's own question belongs to no call, and has just become an entry.
        approvals.set(event.request.id, calls.get(event.request.callId) ?? chapter.entries.at(-1));
        break;
      case "approval.answered":
      case "approval.expired":
        attach(approvals.get(event.approvalId), event);
        break;
      case "call.started":
        open = calls.get(event.callId);
        // A rollback's calls are listed before its tools are.
        if (open?.kind === "call") open.tool = tools.get(event.tool);
        attach(open, event);
        break;
      case "call.finished":
        attach(calls.get(event.callId), event);
        open = undefined;
        break;
      case "workspace.changed":
      case "network.visited":
      case "memory.recorded":
      case "plan.updated":
      case "red.checked":
      case "job.started":
      case "agent.claimed":
      case "check.started":
      case "check.finished":
      case "judge.replied":
      case "sentence.ruled":
        attach(open, event);
        break;
      case "run.finished":
        open = parent = undefined;
        chapters.push((chapter = { title: "End", entries: [] }));
        attach(undefined, event);
        break;
      case "call.granted":
      case "effect.reused":
        attach(calls.get(event.callId), event);
        break;
      case "run.paused":
      case "run.resumed":
      case "effects.inherited":
      case "job.ended":
        addNews(event);
        break;
      case "agent.started":
      case "agent.invited":
      case "agent.failed":
      case "agent.installing":
      case "agent.prompted":
      case "proxy.replied":
      case "proxy.failed":
      case "proxy.refused":
      case "message.sent":
      case "budget.raised":
      case "run.cancelled":
      case "run.interrupted":
      case "model.failed":
      case "context.compacted":
      case "project.surveyed":
      case "instructions.loaded":
      case "documents.listed":
      case "skill.used":
      case "memory.recalled":
      case "caps.changed":
      case "budget.exhausted":
      case "attempt.taken":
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
