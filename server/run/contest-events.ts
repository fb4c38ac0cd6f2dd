import { z } from "zod";
import { candidateSchema } from "@/server/contract/agent";
import { parentSchema } from "./child-events";
import { event } from "./event";
import { forkSchema } from "./fork";
import { modelFactsSchema, toolCallSchema } from "./values";

/** A candidate with its models pinned. */
export const entrantSchema = candidateSchema.extend({
  model: modelFactsSchema.nullable(),
  fallback: modelFactsSchema.optional(),
  summariser: modelFactsSchema.optional(),
  harness: z.string(),
});
export type Entrant = z.infer<typeof entrantSchema>;

/** The winner's files and evidence become the run's, which can then be reviewed like any other. */
export const candidateChosen = event("candidate.chosen", {
  /** The candidates' runs, the winner first. */
  ranking: z.array(z.string()),
  /** What set it above the runner-up. */
  reason: z.string(),
  ...forkSchema.pick({ checkpoints: true, unapproved: true, deleted: true }).shape,
  verifications: z.array(forkSchema.shape.evidence.unwrap()),
  attempt: z.number(),
  /** Its own, without those of its subagents. */
  turn: z.number(),
  /** Those sent to it alone, too. */
  messages: z.array(forkSchema.shape.messages.element.extend({ read: z.boolean() })),
  unavailable: z.record(z.string(), z.string()),
  failedSummaries: z.number(),
  fallbackFrom: z.number().optional(),
  unasked: z.array(z.object({ call: toolCallSchema, rule: z.string() })),
  /** What an outside agent asked of Belay's proxy. */
  proxy: z.object({
    models: z.array(
      z.object({
        id: z.string(),
        replies: z.number(),
        inputTokens: z.number(),
        outputTokens: z.number(),
        usd: z.number().nullable(),
      }),
    ),
    refusals: z.array(z.string()),
  }),
  ...parentSchema.pick({ policy: true, plan: true }).shape,
});

/** Of a run that has candidates in place of an agent. They are its children, in the order of `entrants`. */
export interface Contest {
  entrants: Entrant[];
  choice?: { ranking: string[]; reason: string };
}
