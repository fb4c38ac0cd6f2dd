import { z } from "zod";
import { isWithin } from "@/server/base/text-tree";
import { event } from "./event";
import { memorySchema, type Memory } from "./records";

export const MAX_MEMORY_CHARACTERS = 2000;
export const MAX_TOPIC_CHARACTERS = 100;
export const MAX_QUERY_CHARACTERS = 2000;

export const MEMORY_STATUSES = ["active", "waiting", "merged", "superseded", "retired", "refused"] as const;
export type MemoryStatus = (typeof MEMORY_STATUSES)[number];

/** A memory as an agent is given it. */
const servedSchema = memorySchema.pick({ kind: true, text: true, reason: true, topic: true }).extend({
  id: z.string(),
  pinned: z.boolean().optional(),
  /** The files or folders with which it goes stale. */
  tiedTo: z.array(z.string()).optional(),
});
export type Served = z.infer<typeof servedSchema>;

const briefingSchema = z.object({
  memories: z.array(servedSchema),
  /** The run's own notes whose files have changed since. */
  staleNotes: z.array(z.string()),
  /** Pinned memories for which the brief had no room. */
  omitted: z.number().optional(),
  /** Why the search was by words alone, although an embedder is set. */
  warning: z.string().optional(),
});
export type Briefing = z.infer<typeof briefingSchema>;

export const NO_BRIEFING: Briefing = { memories: [], staleNotes: [] };

/** Before an attempt: what its brief gets of memory, whenever that is not what the journal last said. */
export const memoryRecalled = event("memory.recalled", { briefing: briefingSchema });

/** Without the rest of the event that holds it. */
export function memoryIn(runId: string, recorded: Memory & { seq: number; at: string }): Memory {
  const { kind, text, reason, scope, files, topic, replaces, seq, at } = recorded;
  return { kind, text, reason, scope, files, topic, replaces, source: { runId, seq, at } };
}

export type Note = Memory & { id: string; fate: "merged" | "superseded" | undefined };

export const noteId = (index: number): string => `note-${index + 1}`;

/** A run's notes, each with what a later one has done to it. */
export function notesOf(memories: Memory[]): Note[] {
  const [wordings, topics, replaced] = [
    new Set<string>(),
    new Set<string | undefined>(),
    new Set<string | undefined>(),
  ];
  const notes: Note[] = [];
  for (let index = memories.length - 1; index >= 0; index -= 1) {
    const memory = memories[index]!;
    const [id, wording, topic] = [noteId(index), wordingOf(memory.text), topicOf(memory)];
    const isSuperseded = replaced.has(id) || (topic !== undefined && topics.has(topic));
    notes.push({
      ...memory,
      id,
      topic,
      fate: wordings.has(wording) ? "merged" : isSuperseded ? "superseded" : undefined,
    });
    wordings.add(wording);
    topics.add(topic);
    replaced.add(memory.replaces);
  }
  return notes.toReversed();
}

/** The progress file asks before every command, and the list is a new one only after a new note. */
const current = new WeakMap<Memory[], Note[]>();

export function currentNotes(memories: Memory[]): Note[] {
  const notes = current.get(memories) ?? notesOf(memories).filter(({ fate }) => !fate);
  current.set(memories, notes);
  return notes;
}

/** A run goes by its own newer notes at once, whatever the project comes to make of them. A pin outweighs them. */
export function notOvertaken<
  Known extends Pick<Served, "id" | "text" | "pinned"> & { topic?: string | null | undefined },
>(notes: Memory[], memories: Known[]): Known[] {
  const claims = new Set(notes.flatMap((note) => [note.replaces, topicOf(note), wordingOf(note.text)]));
  return memories.filter(
    ({ id, topic, text, pinned }) => pinned || ![id, topic ?? id, wordingOf(text)].some((claim) => claims.has(claim)),
  );
}

/** What is left of a briefing once these paths have changed. With "unknown", any file may have. */
export function withoutStale(briefing: Briefing, notes: Memory[], changed: string[] | "unknown"): Briefing {
  const hasChanged = (tie: string): boolean => changed === "unknown" || changed.some((path) => isWithin(path, tie));
  const stale = notes.flatMap(({ files }, index) => (files?.some(({ path }) => hasChanged(path)) ? noteId(index) : []));
  return {
    ...briefing,
    memories: briefing.memories.filter(({ tiedTo }) => !tiedTo?.some(hasChanged)),
    staleNotes: [...new Set([...briefing.staleNotes, ...stale])],
  };
}

/** Equal for duplicates. Order, numbers, signs and every other word count, as any of them can turn the meaning round. */
export function wordingOf(text: string): string {
  const plain = text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/["'`‘’“”]|[.,;:!](?=\s|$)/g, "");
  return plain
    .split(/\s+/)
    .filter((word, index) => word !== "" && word !== "the" && (index > 0 || !/^an?$/.test(word)))
    .join(" ");
}

/** Such as "The dev server's port is 3000." The value must look like one, or "is slow" would replace "is flaky". */
const STATES_A_VALUE = /^(\S.{0,80}?) (?:is|are) (?:now )?(?:v?\d[\w.]{0,30}(?: ?%| [a-z]{1,12})?|`[^`]{1,100}`)\.?$/i;

/** Of two memories on one topic, the newer stands. */
export function topicOf({ kind, text, topic }: Pick<Memory, "kind" | "text" | "topic">): string | undefined {
  const subject = topic ?? (kind === "fact" ? STATES_A_VALUE.exec(text.trim())?.[1] : undefined);
  return wordingOf(subject ?? "") || undefined;
}

export function describeBriefing({ memories: { length }, staleNotes, omitted }: Briefing): string {
  return [
    `The brief holds ${length} ${length === 1 ? "memory" : "memories"} of the project.`,
    ...(omitted ? [`Pinned, but with no room: ${omitted}.`] : []),
    ...(staleNotes.length > 0 ? [`Notes left out, as their files have changed: ${staleNotes.length}.`] : []),
  ].join(" ");
}
