import { z } from "zod";
import { dialMarkSchema } from "./dial";
import { hookRecordSchema } from "./harness";
import { decisionSchema } from "./rights";

/** Who did something: a signed-in person, an API token, the operator's own command line, the autonomy dial, or a canary. */
export const actorSchema = z.object({
  kind: z.enum(["person", "token", "operator", "dial", "canary"]),
  id: z.string(),
  name: z.string(),
  /** For a token: the id of the person or token that made it. */
  owner: z.string().optional(),
});
export type Actor = z.infer<typeof actorSchema>;

/** A token counts as whoever made it, so that nobody becomes their own second pair of eyes. */
export function isSameParty(one: Actor, other: Actor): boolean {
  return partyOf(one) === partyOf(other);
}

export function partyOf({ id, owner }: Actor): string {
  return owner ?? id;
}

export const approvalRequestSchema = z.object({
  id: z.string(),
  /** `result`: the final diff of gated paths. `question`: from `ask_human`; its answer is the approval's reason. */
  kind: z.enum(["call", "result", "question", "plan", "gate"]),
  callId: z.string(),
  tool: z.string(),
  args: z.record(z.string(), z.unknown()),
  /** The clause that held the call. */
  rule: z.string(),
  reason: z.string(),
  /** Of the tool, its arguments and what they point at. The approval covers this and nothing else. */
  digest: z.string(),
  /** What would change, as a unified diff. */
  preview: z.string().optional(),
  risk: decisionSchema.shape.risk,
  expiresAt: z.string(),
  /** What an HTTP or MCP call does, such as `POST https://billing.example/invoices`. */
  action: z.string().optional(),
  /** What the tool said that it would do. */
  dryRun: z.object({ ok: z.boolean(), output: z.string() }).optional(),
  /** For an effect: the tool that undoes it, or null when none does. */
  undo: z.string().nullable().optional(),
  /** The run's author, when someone else has to approve. */
  notBy: actorSchema.optional(),
  /** Nor by those who got a token for the remote agent, and so may have made the call themselves. */
  norBy: z.array(actorSchema).optional(),
});
export type ApprovalRequest = z.infer<typeof approvalRequestSchema>;

export const approvalAnswerSchema = z.object({
  decision: z.enum(["approve", "deny"]),
  by: actorSchema,
  reason: z.string().optional(),
  /** Arguments that the reviewer put in place of the agent's. */
  args: z.record(z.string(), z.unknown()).optional(),
});
export type ApprovalAnswer = z.infer<typeof approvalAnswerSchema>;

const imageSchema = z.object({ blob: z.string(), mediaType: z.string() });
export type Image = z.infer<typeof imageSchema>;

const keptOutputSchema = z.object({ blob: z.string(), bytes: z.number() });
export type KeptOutput = z.infer<typeof keptOutputSchema>;

export const callResultSchema = z.object({
  callId: z.string(),
  tool: z.string(),
  /** `refused`: by the gateway. `denied`: by a person. `interrupted`: its worker died, and it was not sent again. */
  status: z.enum(["ok", "error", "refused", "denied", "interrupted"]),
  /** What the agent is told. */
  output: z.string(),
  /** What it is told in place of that, when a hook has reshaped or withheld it. */
  shown: z.string().optional(),
  hooks: z.array(hookRecordSchema).optional(),
  /** The text of which `output` is only the two ends. */
  kept: keptOutputSchema.optional(),
  /** Where `output` and `images` came from, when that is outside Belay and the workspace. They are data. */
  untrusted: z.string().optional(),
  images: z.array(imageSchema).optional(),
  /** Belay's own words, which stand apart from the output. */
  notes: z.array(z.string()).optional(),
  /** Present when policy refused it. */
  decision: decisionSchema.optional(),
  durationMs: z.number().optional(),
});
export type CallResult = z.infer<typeof callResultSchema>;

/** A file or folder, with the id that git gave its content at the time. */
const fileTieSchema = z.object({ path: z.string(), id: z.string() });
export type FileTie = z.infer<typeof fileTieSchema>;

export const memorySchema = z.object({
  kind: z.enum(["fact", "decision", "progress", "lesson"]),
  text: z.string(),
  reason: z.string().optional(),
  /** Absent means `run`. */
  scope: z.enum(["run", "project"]).optional(),
  files: z.array(fileTieSchema).optional(),
  topic: z.string().optional(),
  /** The id of one of the run's notes, or of a memory of the project. */
  replaces: z.string().optional(),
});

/** As a run's state holds it. A child hands its notes to its parent, so each names the event that recorded it. */
export const notedSchema = memorySchema.extend({
  source: z.object({ runId: z.string(), seq: z.number(), at: z.string() }).optional(),
});
export type Memory = z.infer<typeof notedSchema>;

export const VERDICTS = ["verified", "unverified", "failed", "stopped"] as const;
export type Verdict = (typeof VERDICTS)[number];

export const stopSchema = z.object({
  reason: z.enum([
    "attempts",
    "turns",
    "minutes",
    "usd",
    "deleted_files",
    "stalled",
    "repeating",
    "cancelled",
    "model_error",
    "setup_failed",
    "agent_missing",
    "agent_crashed",
    "agent_silent",
    "agent_protocol",
    "agent_login",
    "stage_failed",
  ]),
  /** One line with the cause and the fix. */
  detail: z.string(),
  /** The last lines of an outside agent that failed. */
  stderr: z.array(z.string()).optional(),
});
export type Stop = z.infer<typeof stopSchema>;

const reviewCommentSchema = z.object({
  text: z.string(),
  path: z.string().optional(),
  line: z.number().optional(),
  /** Who wrote a comment that was stored before the review. */
  by: z.string().optional(),
});
export type ReviewComment = z.infer<typeof reviewCommentSchema>;

/** What a reviewer wants changed in the result of `runId`. */
export const changeRequestSchema = z.object({
  runId: z.string(),
  by: actorSchema,
  comments: z.array(reviewCommentSchema),
  /** Where the comments came from, when that is outside Belay. They are data. */
  untrusted: z.string().optional(),
  activeMs: z.number().optional(),
});
export type ChangeRequest = z.infer<typeof changeRequestSchema>;

export const reviewSchema = z.object({
  decision: z.enum(["accepted", "rejected", "changes_requested"]),
  by: actorSchema,
  reason: z.string().optional(),
  /** The sentences of `approval_required` that needed a person, and that accepting approved. */
  approved: z.array(z.string()).optional(),
  comments: z.array(reviewCommentSchema).optional(),
  /** For a workflow: the run of a stage, with the same files, whose review this is. */
  via: z.string().optional(),
  /** The run that takes up the comments. */
  followUp: z.string().optional(),
  /** How long people actively reviewed the result. Absent when nothing measured it, which is not the same as 0. */
  activeMs: z.number().optional(),
  /** Where the result went, when the source is a local git repository. */
  delivery: z.object({ repository: z.string(), branch: z.string(), commit: z.string() }).optional(),
  /** Present when the autonomy dial accepted it, and no person did. */
  dial: dialMarkSchema.optional(),
});
export type Review = z.infer<typeof reviewSchema>;
