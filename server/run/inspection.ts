import type { AgentKind } from "@/server/contract/agent";
import type { Usage } from "./values";

/** What a model was given on one turn. Its token figures are Belay's estimates, but for `counted`. */
export interface Inspection {
  runId: string;
  agent: AgentKind;
  model: { id: string; scripted: boolean } | null;
  attempt: number;
  /** 0 for an outside agent that has taken none. */
  turn: number;
  lastTurn: number;
  fidelity: Fidelity;
  /** What `fidelity` means for this turn, in a sentence or two. */
  caveat: string;
  /** Null for an outside agent. */
  window: number | null;
  tokens: number;
  /** As the provider counted the whole request. */
  counted: Pick<Usage, "inputTokens" | "cacheReadTokens" | "cacheWriteTokens"> | null;
  /** What was done to the context since the turn before. */
  compactions: { text: string; warning?: string | undefined }[];
  /** In the request's order. */
  parts: InspectedPart[];
  leftOut: Omission[];
}

/** `exact`: it has the digest that was journalled. `rebuilt`: that cannot be shown. `brief`: the agent is an outside one. */
export type Fidelity = "exact" | "rebuilt" | "brief";

export interface InspectedPart {
  name: string;
  title: string;
  group: "fixed" | "brief" | "turns";
  tokens: number;
  text: string;
}

export interface Omission {
  what: string;
  reason: keyof typeof REASONS;
  why: string;
  /** Null where the size is not known. */
  tokens: number | null;
  /** The file in which the agent could find it. */
  file?: string | undefined;
}

export const REASONS = {
  earlier_attempt: "Each attempt starts a new conversation.",
  summarised: "Compacted. A model's summary stands for it.",
  digested: "Compacted. A list of the last calls stands for it.",
  no_room: "The request had no room for it.",
  stated_earlier: "The brief stays as it is until the next compaction, to keep the prefix cached.",
  file_changed: "The file has changed since it was read.",
  shortened: "It was cut to fit the window.",
  long_output: "It was too long, so only its two ends were shown.",
  old_image: "Only the latest images are shown.",
  stale_reasoning: "The provider refuses reasoning once anything before it has changed.",
} as const;

export function describeSizeOf({ tokens, window, counted }: Inspection): string {
  const figure = (count: number): string => count.toLocaleString("en");
  const estimate =
    window === null
      ? `The brief has about ${figure(tokens)} tokens.`
      : `About ${figure(tokens)} tokens, ${Math.round((100 * tokens) / window)} % of a window of ${figure(window)}.`;
  if (!counted) return estimate;
  return `${estimate} The provider counted ${figure(counted.inputTokens)} in the whole request, and read ${figure(counted.cacheReadTokens)} of them from its cache.`;
}
