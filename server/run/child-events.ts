import { z } from "zod";
import { budgetSchema } from "@/server/contract/contract";
import { argsSchema } from "@/server/contract/tools";
import { EFFECT_STATES } from "./effects";
import { event } from "./event";
import { forkSchema } from "./fork";
import { planStepSchema } from "./plan";
import { actorSchema, approvalAnswerSchema, approvalRequestSchema, stopSchema, VERDICTS } from "./records";
import { policyLayerSchema } from "./rights";
import { redSchema } from "./test-first";
import { hostVisitSchema } from "./values";

/** A `subagent` does one task of its parent's agent. A `candidate` carries out the whole contract, beside others. A `stage` is a workflow's. */
const roleSchema = z.enum(["subagent", "candidate", "stage"]);
export type Role = z.infer<typeof roleSchema>;

/** What a child is for, and what it may do. */
const assignmentSchema = z.object({
  role: roleSchema,
  /** A few words that tell it from its siblings. */
  label: z.string(),
  task: z.string().optional(),
  /** Its files are thrown away, its commands have no network and it sends no effect. */
  readOnly: z.boolean().optional(),
  /** The only tools that it has, beside `finish`. */
  tools: z.array(z.string()).optional(),
});

const plannedChildSchema = assignmentSchema.extend({
  runId: z.string(),
  /** The `delegate` call that waits for it. */
  callId: z.string().optional(),
  budget: budgetSchema,
});
export type PlannedChild = z.infer<typeof plannedChildSchema>;

const sentEffectSchema = z.object({
  id: z.string(),
  callId: z.string(),
  tool: z.string(),
  target: z.string().optional(),
  args: argsSchema,
  state: z.enum(EFFECT_STATES),
  detail: z.string().optional(),
  result: z.unknown().optional(),
  sends: z.number(),
  sentAt: z.string().optional(),
  movedAt: z.string(),
  deferrals: z.number(),
  approvedBy: actorSchema.optional(),
  settledBy: actorSchema.optional(),
  givenUp: z.boolean().optional(),
  senderId: z.string().optional(),
});

const planSchema = z.object({
  steps: z.array(planStepSchema),
  attempt: z.number(),
  revisions: z.array(
    z.object({
      seq: z.number(),
      at: z.string(),
      attempt: z.number(),
      steps: z.array(planStepSchema),
      reason: z.string().optional(),
      after: z.enum(["failed_step", "failed_verification"]).optional(),
      approvedBy: actorSchema.optional(),
    }),
  ),
});

/** What policy and the receipt know of a run's past. It goes down to a child, and comes back with the child's part. */
const pastSchema = forkSchema.pick({ memories: true, untrustedTools: true }).extend({
  effects: z.array(sentEffectSchema),
  callCounts: z.record(z.string(), z.number()),
  reachedHosts: z.array(z.string()),
  reds: z.array(redSchema),
});

/** A child's place in its family, and its parent's state when it began. */
export const parentSchema = z.object({
  runId: z.string(),
  /** The run that a person started. */
  rootId: z.string(),
  ...assignmentSchema.shape,
  ...pastSchema.shape,
  ...forkSchema.pick({ checkpoints: true, messages: true, unapproved: true, deleted: true }).shape,
  policy: z.array(policyLayerSchema),
  /** With its approval, under which a subagent works too. */
  plan: planSchema.nullable(),
});
export type Parent = z.infer<typeof parentSchema>;

/** What a finished child adds to its parent. `head` binds the child's whole journal to the parent's. */
const reportSchema = pastSchema.extend({
  head: z.object({ seq: z.number(), hash: z.string() }),
  verdict: z.enum(VERDICTS),
  stop: stopSchema.nullable(),
  /** A subagent's last words. */
  summary: z.string().optional(),
  /** Files that differ from those it began with. */
  changed: z.number(),
  turns: z.number(),
  activeMs: z.number(),
  cost: z.object({
    usd: z.number().nullable(),
    possibleUsd: z.number().optional(),
    inputTokens: z.number(),
    outputTokens: z.number(),
    estimated: z.boolean(),
  }),
  spentUsd: z.number(),
  approvals: z.array(
    z.object({
      request: approvalRequestSchema,
      answer: approvalAnswerSchema.optional(),
      expired: z.boolean().optional(),
      withdrawn: z.boolean().optional(),
    }),
  ),
  reusedEffects: z.array(z.string()),
  refusedHosts: z.array(hostVisitSchema),
  sandboxDriver: z.string().nullable(),
  sandboxGaps: z.array(z.string()).optional(),
  unsandboxed: z.boolean(),
});
export type Report = z.infer<typeof reportSchema>;

export const childEvents = [
  /** The intent: committed before the child exists, so that it is created once and never forgotten. */
  event("child.planned", { child: plannedChildSchema }),
  /** `sharesScript`: it plays the next turns of its parent's replay file. */
  event("child.started", { childId: z.string(), sharesScript: z.boolean().optional() }),
  /** A signal, which the trigger `tell_parent` sends in the commit of the child's finish. */
  event("child.ended", { childId: z.string() }),
  event("child.reported", { childId: z.string(), report: reportSchema }),
] as const;
