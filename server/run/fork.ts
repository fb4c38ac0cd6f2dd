import { z } from "zod";
import { argsSchema } from "@/server/contract/tools";
import { EFFECT_STATES } from "./effects";
import { checkResultSchema, judgeEditSchema, rulingSchema, violationSchema } from "./evidence";
import { actorSchema, changeRequestSchema, notedSchema } from "./records";
import { checkpointSchema, commandOutcomeSchema } from "./values";

/** What a fork takes from its parent, as of one event of the parent's journal. */
export const forkSchema = z.object({
  of: z.string(),
  /** The parent's event that holds the checkpoint. */
  seq: z.number(),
  /** The parent first. None of their effects is sent again. */
  ancestors: z.array(z.string()),
  checkpoints: z.array(checkpointSchema),
  memories: z.array(notedSchema),
  messages: z.array(z.object({ by: actorSchema, text: z.string(), at: z.string() })),
  /** The last verification. It informs the agent, and is no evidence for the fork. */
  evidence: z
    .object({
      attempt: z.number(),
      tree: z.string(),
      violations: z.array(violationSchema),
      setup: commandOutcomeSchema.optional(),
      judgeEdits: z.array(judgeEditSchema),
      unapproved: z.array(z.string()),
      checks: z.array(checkResultSchema),
      rulings: z.array(rulingSchema),
    })
    .optional(),
  /** Inherited changes that need an approval under the fork's rules. */
  unapproved: z.array(z.string()),
  /** Files of the base that are gone. */
  deleted: z.number(),
  /** What these tools brought in may live on in the notes and the files. */
  untrustedTools: z.array(z.string()),
  /** So may what the parent's commands fetched from these. */
  reachedHosts: z.array(z.string()).optional(),
  /** The reviews that led here, oldest first. */
  requests: z.array(changeRequestSchema).optional(),
});
export type Fork = z.infer<typeof forkSchema>;

/** An effect of a fork's ancestor that has taken place, or may have. */
export const inheritedEffectSchema = z.object({
  id: z.string(),
  runId: z.string(),
  tool: z.string(),
  target: z.string().optional(),
  args: argsSchema,
  state: z.enum(EFFECT_STATES),
  result: z.unknown().optional(),
  /** The rollback that has undone it, or may have. */
  undoneBy: z.string().optional(),
});
export type InheritedEffect = z.infer<typeof inheritedEffectSchema>;
