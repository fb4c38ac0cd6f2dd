import { z } from "zod";

export const OUTCOMES = ["allow", "ask", "deny"] as const;

/** One rule of policy. It applies to a call that every part it has matches. */
export const ruleSchema = z.object({
  name: z.string(),
  /** Names or globs. Empty means every tool. */
  tools: z.array(z.string()),
  paths: z.array(z.string()),
  commands: z.array(z.string()),
  /** CEL. */
  when: z.string().optional(),
  outcome: z.enum(OUTCOMES),
  reason: z.string().optional(),
  /** How long the approval that it asks for may wait. */
  expiresMs: z.number().optional(),
  /** A path rule that asks once, on the final diff, and not for each write. */
  once: z.boolean(),
});
export type Rule = z.infer<typeof ruleSchema>;
