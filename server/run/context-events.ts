import { z } from "zod";
import { event } from "./event";
import { usageSchema } from "./values";

/** How a conversation is made smaller. The compiler takes no decision of its own beyond these. */
export const compactionSchema = z.object({
  /** How many of its first turns have their results shortened, and how many of those are left out. */
  shortened: z.number(),
  dropped: z.number(),
  /** What a shortened result keeps. */
  resultBytes: z.number().optional(),
  /** The bytes that the parts of the brief which can be cut may share, for the rest of the attempt. */
  briefRoom: z.number().optional(),
  /** The provider refused a request of this many tokens, so its window is smaller. */
  refusedTokens: z.number().optional(),
});
export type Compaction = z.infer<typeof compactionSchema>;

/** A model's account of all the turns that are left out. */
const summarySchema = z.object({ text: z.string(), by: z.string(), isUntrusted: z.boolean() });
export type Summary = z.infer<typeof summarySchema>;

/** What the journal keeps of a request, which is otherwise compiled again from the events before it. */
export const requestMarkSchema = z.object({
  digest: z.string(),
  bytes: z.number(),
  /** The names of its tools, when they are not those of the request before. */
  tools: z.array(z.string()).optional(),
});
export type RequestMark = z.infer<typeof requestMarkSchema>;

/** Before a request, to stay within the window. */
export const contextCompacted = event("context.compacted", {
  compaction: compactionSchema,
  fromTokens: z.number(),
  toTokens: z.number(),
  summary: summarySchema.optional(),
  /** Of the summariser's reply, whether or not it was of use. */
  usage: usageSchema.optional(),
  warning: z.object({ name: z.literal("summariser_failed"), message: z.string() }).optional(),
});
export type Compacted = z.infer<typeof contextCompacted>;

export function describeCompaction({ fromTokens, toTokens, summary }: Compacted): string {
  const sizes = `from about ${fromTokens.toLocaleString("en")} to ${toTokens.toLocaleString("en")} tokens`;
  return `The context was compacted ${sizes}${summary ? `, with a summary by ${summary.by}` : ""}`;
}
