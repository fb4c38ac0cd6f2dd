import { z } from "zod";

/** What a run started from. */
export const baseSchema = z.object({
  kind: z.enum(["repository", "url", "folder", "empty"]),
  /** An absolute path, or a URL without credentials. Null for an empty workspace. */
  source: z.string().nullable(),
  /** The folder of the repository that the workspace holds, when the source is not its top. */
  subfolder: z.string().nullable(),
  ref: z.string().nullable(),
  /** The source's own commit. Null when it has none. */
  commit: z.string().nullable(),
  tree: z.string(),
  /** Paths of the commit that `tree` leaves out, because they are a check's hidden files. */
  withheld: z.array(z.string()).optional(),
  /** The contract's files came in an upload, so its local paths, and a local `source`, are another machine's. */
  uploaded: z.literal(true).optional(),
  /** Blobs that hold the base's git objects. */
  packs: z.array(z.string()),
  /** For a stage of a workflow: one more pack, with what the stages before it added to those. */
  added: z.array(z.string()).optional(),
  /** What a person should know about the start, such as uncommitted work that was left out. */
  notes: z.array(z.string()),
});
export type Base = z.infer<typeof baseSchema>;

/** The workspace's files at one point of the journal. */
export const checkpointSchema = z.object({
  tree: z.string(),
  /** Blobs that hold the git objects which the base and earlier checkpoints lack. */
  packs: z.array(z.string()),
});
export type Checkpoint = z.infer<typeof checkpointSchema>;

export const changeSchema = z.object({
  path: z.string(),
  change: z.enum(["added", "modified", "deleted", "renamed"]),
  /** The earlier path of a renamed file. */
  from: z.string().optional(),
});
export type Change = z.infer<typeof changeSchema>;

/** Every path that the changes touch, with both names of a rename. */
export function pathsOf(changes: Change[]): string[] {
  return changes.flatMap(({ path, from }) => (from === undefined ? [path] : [from, path]));
}

/** How a command ended, and what it printed. */
/** A limit of the sandbox that was passed. `detail` says by how much, and what to do. */
const breachSchema = z.object({ limit: z.enum(["memory", "disk", "processes"]), detail: z.string() });
export type Breach = z.infer<typeof breachSchema>;

export const commandOutcomeSchema = z.object({
  exitCode: z.number().nullable(),
  signal: z.string().nullable(),
  timedOut: z.boolean(),
  durationMs: z.number(),
  /** Stdout and stderr as they arrived. When too long: the head, the size of what was left out, and the tail. */
  output: z.string(),
  /** The size of everything printed. */
  outputBytes: z.number(),
  breach: breachSchema.optional(),
});
export type CommandOutcome = z.infer<typeof commandOutcomeSchema>;

export const sandboxFactsSchema = z.object({
  driver: z.string(),
  isolated: z.boolean(),
  /** The id of a container's image. */
  image: z.string().optional(),
  /** What this kind does not enforce, as sentences for the receipt. */
  gaps: z.array(z.string()).optional(),
});
export type SandboxFacts = z.infer<typeof sandboxFactsSchema>;

/** A host that a sandbox asked Belay's proxy for, as `name:port`. */
export const hostVisitSchema = z.object({ host: z.string(), allowed: z.boolean(), reason: z.string().optional() });
export type HostVisit = z.infer<typeof hostVisitSchema>;

export const toolCallSchema = z.object({
  id: z.string(),
  name: z.string(),
  /** The arguments as the model sent them: parsed JSON, or the raw text when `malformed`. */
  args: z.unknown(),
  malformed: z.boolean().optional(),
  /** An ACP agent makes it with a tool of its own, and Belay only rules on it. */
  own: z.boolean().optional(),
});
export type ToolCall = z.infer<typeof toolCallSchema>;

/** Data that a provider wants back unchanged, such as the signature of a reasoning block. */
const providerDataSchema = z.record(z.string(), z.record(z.string(), z.unknown())).optional();

const replyPartSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text: z.string(), providerData: providerDataSchema }),
  z.object({ type: z.literal("reasoning"), text: z.string(), providerData: providerDataSchema }),
  toolCallSchema.extend({ type: z.literal("call"), providerData: providerDataSchema }),
]);
export type ReplyPart = z.infer<typeof replyPartSchema>;

export const usageSchema = z.object({
  /** Every input token, cached ones included. */
  inputTokens: z.number(),
  outputTokens: z.number(),
  cacheReadTokens: z.number(),
  cacheWriteTokens: z.number(),
  /** The provider gave no counts, so these were worked out from the text's length. */
  estimated: z.boolean(),
  /** Null when the price is unknown. */
  usd: z.number().nullable(),
});
export type Usage = z.infer<typeof usageSchema>;

export const modelReplySchema = z.object({
  parts: z.array(replyPartSchema),
  /** `complete`: the model ended its reply. `cut_off`: it hit the output limit. `refused`: a filter ended it. */
  ending: z.enum(["complete", "cut_off", "refused"]),
  usage: usageSchema,
});
export type ModelReply = z.infer<typeof modelReplySchema>;

export const modelFailureSchema = z.object({
  kind: z.enum(["auth", "unknown_model", "no_credit", "too_long", "rejected", "rate_limit", "unavailable"]),
  /** One line with the cause and the fix. Never holds a key. */
  message: z.string(),
  retryable: z.boolean(),
  retryAfterMs: z.number().optional(),
});
export type ModelFailure = z.infer<typeof modelFailureSchema>;

/** The model that a run uses, as fixed when the run is created. */
export const modelFactsSchema = z.object({
  /** As the contract names it, such as `anthropic/MODEL`. */
  id: z.string(),
  /** The replies come from a file, not from a model. */
  scripted: z.boolean(),
  priced: z.boolean(),
  /** Its context window in tokens, where the price list gives one. */
  window: z.number().optional(),
  /** The blob that holds a replay file. */
  script: z.string().optional(),
});
export type ModelFacts = z.infer<typeof modelFactsSchema>;

/** A file that only one check sees, stored when the run is created. */
export const hiddenFileSchema = z.object({
  check: z.string(),
  path: z.string(),
  blob: z.string(),
  executable: z.boolean(),
});
export type HiddenFile = z.infer<typeof hiddenFileSchema>;

/** Work that was done elsewhere. Its run has no agent, and only verifies. */
export const attestedWorkSchema = z.object({
  ref: z.string(),
  commit: z.string().nullable(),
  /** The delivery that rebased the result of the run `ref`, and has it verified again. */
  forDelivery: z.string().optional(),
  /** From the base to the work, in order. */
  checkpoints: z.array(checkpointSchema),
  /** Changed paths that need an approval and had none. */
  unapproved: z.array(z.string()),
  /** Files of the base that are gone. */
  deleted: z.number().optional(),
});
export type AttestedWork = z.infer<typeof attestedWorkSchema>;
