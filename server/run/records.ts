import { z } from "zod";

/** Who did something: a signed-in person, an API token, or the operator's own command line. */
export const actorSchema = z.object({
  kind: z.enum(["person", "token", "operator"]),
  id: z.string(),
  name: z.string(),
});
export type Actor = z.infer<typeof actorSchema>;

export const approvalRequestSchema = z.object({
  id: z.string(),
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

export const callResultSchema = z.object({
  callId: z.string(),
  tool: z.string(),
  /** `refused`: by the gateway. `denied`: by a person. `interrupted`: its worker died, and it was not sent again. */
  status: z.enum(["ok", "error", "refused", "denied", "interrupted"]),
  /** What the agent is told. */
  output: z.string(),
  durationMs: z.number().optional(),
});
export type CallResult = z.infer<typeof callResultSchema>;

export const memorySchema = z.object({
  kind: z.enum(["fact", "decision", "progress", "lesson"]),
  text: z.string(),
  reason: z.string().optional(),
});
export type Memory = z.infer<typeof memorySchema>;

export const VERDICTS = ["verified", "unverified", "failed", "stopped"] as const;
export type Verdict = (typeof VERDICTS)[number];

export const stopSchema = z.object({
  reason: z.enum(["attempts", "turns", "minutes", "usd", "model_error", "setup_failed"]),
  /** One line with the cause and the fix. */
  detail: z.string(),
});
export type Stop = z.infer<typeof stopSchema>;

export const reviewSchema = z.object({
  decision: z.enum(["accepted", "rejected"]),
  by: actorSchema,
  reason: z.string().optional(),
  /** Where the result went, when the source is a local git repository. */
  delivery: z.object({ repository: z.string(), branch: z.string(), commit: z.string() }).optional(),
});
export type Review = z.infer<typeof reviewSchema>;
