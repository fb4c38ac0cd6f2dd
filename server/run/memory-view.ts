import type { MemoryStatus } from "./memory";
import type { Actor, Memory } from "./records";

/** A memory as people are shown it. */
export interface MemoryView {
  id: string;
  scope: "run" | "project";
  status: MemoryStatus;
  kind: Memory["kind"];
  text: string;
  reason: string | null;
  topic: string | null;
  files: string[];
  pinned: boolean;
  /** The event that recorded it. Null when a person wrote it. */
  source: { runId: string; seq: number } | null;
  notedAt: string;
  /** How many duplicates were merged into it. */
  duplicates: number;
  waitsBecause: string | null;
  /** What accepting it would supersede. */
  wouldReplace: { id: string; text: string }[];
  /** What it was merged into, or superseded by. */
  successorId: string | null;
  /** The last run that looked for it and found its files changed. */
  staleIn: string | null;
  changed: { by: Actor; at: string } | null;
}
