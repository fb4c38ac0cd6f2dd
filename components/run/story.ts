import { callsOf } from "@/server/run/calls";
import type { EventOf, JournalEvent } from "@/server/run/events";
import type { ToolFacts } from "@/server/run/rights";
import type { ToolCall } from "@/server/run/values";

type Telling = { key: string; events: JournalEvent[] } & (
  | { kind: "setup" | "verification" }
  | { kind: "words"; event: EventOf<"model.replied"> }
  | { kind: "speech"; channel: EventOf<"agent.said">["channel"] }
  | { kind: "call"; call: ToolCall; tool?: ToolFacts | undefined }
  | { kind: "event"; event: JournalEvent }
  | { kind: "raw"; event: JournalEvent }
);

/** One line of the story, with the events that it is made from. It only ever changes by gaining one. */
export type Entry = Telling & { chapter: Chapter; bySubagent?: boolean };

export type CallEntry = Entry & { kind: "call" };

export interface Chapter {
  kind: "chapter";
  key: string;
  title: string;
  attempt?: number | undefined;
  entries: Entry[];
  /** One entry for each of its events, also for those that the story leaves out. */
  raw: Entry[];
}

/** These show that a finished run has been reopened. */
const GOES_ON = new Set(["budget.raised", "model.replied", "agent.started", "agent.called"]);

/** Groups a journal by attempt, and gathers the events of each call, set-up and verification into one entry. */
export class Story {
  #chapter: Chapter = { kind: "chapter", key: "chapter", title: "Start", entries: [], raw: [] };
  readonly chapters: Chapter[] = [this.#chapter];
  /** By `seq`: the first entry that tells of the event, and the event's raw entry. */
  readonly #told = new Map<number, Entry>();
  readonly #raw: Entry[] = [];
  #calls = new Map<string, Entry>();
  readonly #tools = new Map<string, ToolFacts>();
  readonly #effects = new Map<string, Entry | undefined>();
  /** While a subagent works: its parent's calls, and how many of them wait below its steps. */
  #parent: { calls: Map<string, Entry>; below: number } | undefined;
  readonly #children = new Map<string, Entry | undefined>();
  readonly #approvals = new Map<string, Entry | undefined>();
  /** The set-up, call or verification under way, to which events that name no owner belong. */
  #open: Entry | undefined;

  add(event: JournalEvent): void {
    this.#tell(event);
    const raw: Entry = { kind: "raw", key: `raw ${event.seq}`, event, events: [event], chapter: this.#chapter };
    this.#chapter.raw.push(raw);
    this.#raw.push(raw);
  }

  /** The entry that tells of an event, or else the nearest before it. Undefined when the event has not come. */
  entryAt(seq: number): Entry | undefined {
    if (seq > this.#raw.length) return undefined;
    for (let each = seq; each > 0; each -= 1) if (this.#told.has(each)) return this.#told.get(each);
    return undefined;
  }

  rawEntryAt(seq: number): Entry | undefined {
    return this.#raw[seq - 1];
  }

  entryAsking(approvalId: string): Entry | undefined {
    return this.#approvals.get(approvalId);
  }

  #tell(event: JournalEvent): void {
    const own = { key: String(event.seq), events: [event] };
    const goesOn = GOES_ON.has(event.type);
    if (goesOn && this.#chapter.title === "End") this.#begin(event, "Reopened");
    switch (event.type) {
      case "run.leased":
        this.#open = undefined;
        break;
      case "run.woken":
      case "job.printed":
      case "run.waiting":
      case "spend.reserved":
      case "stage.assigned":
      case "stage.reported":
      case "action.posted":
      case "action.answered":
        break;
      case "stage.began":
        if (this.chapters.length === 1) this.#begin(event, "Stages");
        this.#attach(undefined, event);
        break;
      case "spend.released":
        if (event.mayBeBilled) this.#attach(undefined, event);
        break;
      case "proxy.requested":
        if (event.loweredTo !== undefined) this.#attach(undefined, event);
        break;
      case "spend.capped":
        if (!event.cap.brief) this.#attach(undefined, event);
        break;
      case "run.created":
        this.#attach(undefined, event);
        if (!event.rollback) break;
        this.#begin(event, "Rollback");
        this.#addCalls(event, event.rollback.calls);
        break;
      case "tools.offered":
        for (const tool of event.tools) this.#tools.set(tool.name, tool);
        if (event.problem || event.tools.some(({ kind }) => kind === "mcp")) this.#addNews(event);
        break;
      case "policy.loaded":
        this.#addNews(event);
        break;
      case "effect.prepared":
        this.#effects.set(event.effectId, this.#calls.get(event.callId));
        this.#attach(this.#effects.get(event.effectId), event);
        break;
      case "effect.moved":
      case "effect.deferred":
        this.#attach(this.#effects.get(event.effectId), event);
        if (this.#chapter.title === "End") this.#attach(undefined, event);
        break;
      case "subagent.started":
        this.#parent = {
          calls: this.#calls,
          below: this.#open ? this.#chapter.entries.length - 1 - this.#chapter.entries.indexOf(this.#open) : 0,
        };
        this.#calls = new Map();
        break;
      case "child.planned":
        if (this.chapters.length === 1) this.#begin(event, "Candidates");
        this.#attach(this.#calls.get(event.child.callId ?? ""), event);
        // A candidate belongs to no call, and has just become an entry.
        this.#children.set(
          event.child.runId,
          this.#calls.get(event.child.callId ?? "") ?? this.#chapter.entries.at(-1),
        );
        break;
      case "candidate.chosen":
        this.#open = this.#place({ kind: "event", event, ...own });
        break;
      case "child.started":
      case "child.ended":
        this.#attach(this.#children.get(event.childId), event);
        // A checkpoint that follows holds that child's files.
        this.#open = this.#children.get(event.childId);
        break;
      case "child.reported":
        this.#attach(this.#children.get(event.childId), event);
        break;
      case "subagent.finished":
        if (!this.#parent) this.#attach([...this.#calls.values()].at(-1), event);
        this.#calls = this.#parent?.calls ?? this.#calls;
        this.#parent = undefined;
        break;
      case "attempt.started":
        this.#begin(event, `Attempt ${event.attempt}`, event.attempt);
        if (event.recovery) this.#attach(undefined, event);
        break;
      case "workspace.preparing":
        this.#open = this.#place({ kind: "setup", ...own });
        break;
      case "verification.started":
        // Attested work has no attempt to open a chapter.
        if (this.chapters.length === 1) this.#begin(event, "Attested work");
        this.#open = this.#place({ kind: "verification", ...own });
        break;
      case "workspace.prepared":
        if (this.#open?.kind === "setup") this.#attach(this.#open, event);
        else this.#place({ kind: "setup", ...own });
        this.#open = undefined;
        break;
      case "verification.finished":
        this.#attach(this.#open, event);
        this.#open = undefined;
        break;
      case "model.replied":
        if (hasWords(event)) this.#place({ kind: "words", event, ...own });
        this.#addCalls(event, callsOf(event.reply, event.turn));
        break;
      case "agent.called":
        this.#addCalls(event, [event.call]);
        break;
      case "agent.acted":
        this.#addCalls(event, [event.call]);
        this.#open = this.#calls.get(event.call.id);
        break;
      case "agent.said": {
        const last = this.#chapter.entries.at(-1);
        if (last?.kind === "speech" && last.channel === event.channel) this.#attach(last, event);
        else this.#place({ kind: "speech", channel: event.channel, ...own });
        break;
      }
      case "approval.requested":
        this.#attach(this.#calls.get(event.request.callId), event);
        // Belay's own question belongs to no call, and has just become an entry.
        this.#approvals.set(event.request.id, this.#calls.get(event.request.callId) ?? this.#chapter.entries.at(-1));
        break;
      case "approval.answered":
      case "approval.expired":
        this.#attach(this.#approvals.get(event.approvalId), event);
        break;
      case "call.started":
        this.#open = this.#calls.get(event.callId);
        // A rollback's calls are listed before its tools are.
        if (this.#open?.kind === "call") this.#open.tool = this.#tools.get(event.tool);
        this.#attach(this.#open, event);
        break;
      case "call.finished":
        this.#attach(this.#calls.get(event.callId), event);
        this.#open = undefined;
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
        this.#attach(this.#open, event);
        break;
      case "run.finished":
        this.#open = this.#parent = undefined;
        this.#begin(event, "End");
        this.#attach(undefined, event);
        break;
      case "call.granted":
      case "effect.reused":
        this.#attach(this.#calls.get(event.callId), event);
        break;
      case "run.paused":
      case "run.resumed":
      case "effects.inherited":
      case "job.ended":
        this.#addNews(event);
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
      case "stage.rechecking":
      case "stage.ended":
      case "action.requested":
      case "workflow.joined":
      case "workflow.looped":
      case "delivery.moved":
      case "review.recorded":
      case "review.audited":
        this.#attach(undefined, event);
        break;
      default:
        event satisfies never;
    }
  }

  #begin({ seq }: JournalEvent, title: string, attempt?: number): void {
    this.#chapter = { kind: "chapter", key: `chapter ${seq}`, title, attempt, entries: [], raw: [] };
    this.chapters.push(this.#chapter);
  }

  #place(telling: Telling, index?: number): Entry {
    const { entries } = this.#chapter;
    const entry = Object.assign(telling, { chapter: this.#chapter, bySubagent: Boolean(this.#parent) });
    entries.splice(index ?? entries.length - (this.#parent?.below ?? 0), 0, entry);
    for (const { seq } of entry.events) if (!this.#told.has(seq)) this.#told.set(seq, entry);
    return entry;
  }

  #addCalls(event: JournalEvent, asked: ToolCall[]): void {
    for (const [index, call] of asked.entries()) {
      const [key, tool] = [`${event.seq}.${index}`, this.#tools.get(call.name)];
      this.#calls.set(call.id, this.#place({ kind: "call", call, tool, key, events: [event] }));
    }
  }

  #attach(entry: Entry | undefined, event: JournalEvent): void {
    if (!entry) return void this.#place({ kind: "event", key: String(event.seq), event, events: [event] });
    entry.events.push(event);
    this.#told.set(event.seq, entry);
  }

  /** Rules and tools are read when a call is about to be made, so they stand above the calls that are still to come. */
  #addNews(event: JournalEvent): void {
    const next = [...this.#calls.values()].find(({ events }) => !events.some(({ type }) => type === "call.finished"));
    const index = next ? this.#chapter.entries.lastIndexOf(next) : -1;
    this.#place({ kind: "event", key: String(event.seq), event, events: [event] }, index === -1 ? undefined : index);
  }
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

/** The event that a link to the entry names. A reply may ask for several calls, so a call prefers an event of its own. */
export function seqOf({ kind, events }: Entry): number {
  return ((kind === "call" && events[1]) || events[0])?.seq ?? 1;
}
