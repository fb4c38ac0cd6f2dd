import { z } from "zod";
import { contractSchema } from "@/server/contract/contract";
import { parametersSchema, parameterValuesSchema } from "@/server/contract/parameters";
import { entrantSchema } from "@/server/run/contest-events";
import { event } from "@/server/run/event";
import { stopSchema, VERDICTS } from "@/server/run/records";
import { pinnedToolSchema } from "@/server/run/rights";
import { baseSchema, checkpointSchema, hiddenFileSchema, modelFactsSchema } from "@/server/run/values";
import { ACTION_KINDS, workflowSchema } from "./definition";
import { ENDINGS } from "./facts";

/** All that a stage's runs depend on, fixed when the workflow starts. `terms` go into their first event as they are. */
const pinSchema = z.object({
  contractVersionId: z.string(),
  directory: z.string().optional(),
  terms: z.looseObject({
    contract: contractSchema,
    contractVersion: z.number(),
    contractDigest: z.string(),
    model: modelFactsSchema.nullable(),
    fallback: modelFactsSchema.optional(),
    summariser: modelFactsSchema.optional(),
    judge: modelFactsSchema.optional(),
    entrants: z.array(entrantSchema).optional(),
    hidden: z.array(hiddenFileSchema),
    tools: z.array(pinnedToolSchema).optional(),
    harness: z.string(),
  }),
});
export type Pin = z.infer<typeof pinSchema>;

export const pinnedWorkflowSchema = z.object({ definition: workflowSchema, pins: z.record(z.string(), pinSchema) });
export type PinnedWorkflow = z.infer<typeof pinnedWorkflowSchema>;

/** A tree on its way through the workflow. `packs` hold all that it adds to the workflow's base. */
const filesSchema = checkpointSchema.extend({
  /** The runs whose changes it has. */
  parts: z.array(z.string()),
});
export type Files = z.infer<typeof filesSchema>;

const artifactSchema = z.object({ path: z.string(), blob: z.string(), bytes: z.number() });
export type HandedArtifact = z.infer<typeof artifactSchema>;

const sendBackSchema = z.object({ from: z.string(), to: z.string(), reason: z.string() });
export type SendBack = z.infer<typeof sendBackSchema>;

/** What the run of a stage knows of its workflow. Its own children have it too. */
export const stageTermsSchema = z.object({
  workflowId: z.string(),
  workflow: z.string(),
  name: z.string(),
  round: z.number(),
  item: z.string().optional(),
  /** It runs that stage's checks again, on files that the stage never saw. */
  recheck: z.literal(true).optional(),
  /** What its agent must give. */
  outputs: parametersSchema,
  keeps: z.array(z.string()),
  /** Of earlier stages. A path starts with the stage's name. */
  artifacts: z.array(artifactSchema),
  sentBack: z.array(sendBackSchema),
  /** The runs of the stages before it. */
  earlier: z.array(z.object({ name: z.string(), runId: z.string(), verdict: z.enum(VERDICTS) })),
});
export type StageTerms = z.infer<typeof stageTermsSchema>;

/** What the workflow keeps of a finished run. */
const runResultSchema = z.object({
  verdict: z.enum(VERDICTS),
  stop: stopSchema.nullable(),
  /** Why it is not verified, in words that an agent may see. */
  reason: z.string().optional(),
  /** Why the stage fails whatever its verdict, such as too many artifacts. */
  fault: z.string().optional(),
  /** The SHA-256 of the payload of its signed receipt. */
  receipt: z.string(),
  journalHead: z.object({ seq: z.number(), hash: z.string() }),
  baseTree: z.string(),
  /** The tree that its verdict is about. */
  tree: z.string(),
  /** That tree without the artifacts. */
  handsOn: checkpointSchema,
  changed: z.array(z.string()),
  outputs: parameterValuesSchema,
  artifacts: z.array(artifactSchema),
  verified: z.array(
    z.object({
      name: z.string(),
      run: z.string(),
      tests: z.object({ passed: z.number(), failed: z.number(), skipped: z.number() }).optional(),
    }),
  ),
  notVerified: z.array(z.object({ name: z.string(), reason: z.string() })),
  risks: z.array(z.string()),
  /** Its sentences of `approval_required` that need a person. */
  toApprove: z.array(z.string()),
});
export type RunResult = z.infer<typeof runResultSchema>;

/** What an action stage asks of the outside. */
export const actionRequestSchema = z.object({
  /** The same after any crash, and new in each round. */
  id: z.string(),
  workflowId: z.string(),
  stage: z.string(),
  round: z.number(),
  kind: z.enum(ACTION_KINDS),
  options: z.record(z.string(), z.unknown()),
  /** From `with`. They may be a stranger's text. */
  inputs: parameterValuesSchema,
  /** For `deliver` and `revert`: a finished run that has the whole change, on the workflow's base. */
  runId: z.string().optional(),
  /** For `revert`: the request that delivered it. */
  earlierId: z.string().optional(),
});
export type ActionRequest = z.infer<typeof actionRequestSchema>;

const actionAnswerSchema = z.object({
  requestId: z.string(),
  ok: z.boolean(),
  outputs: parameterValuesSchema,
  /** What happened, or why it did not. */
  detail: z.string().optional(),
  /** For `deliver`: the commit as the target now has it, which `from` starts from. */
  base: baseSchema.optional(),
});
export type ActionAnswer = z.infer<typeof actionAnswerSchema>;

const stageEndSchema = z.object({
  status: z.enum(ENDINGS),
  /** Null when nothing was verified or refused: a skipped stage, an approved gate, an action that went well. */
  verdict: z.enum(VERDICTS).nullable(),
  stop: stopSchema.shape.reason.optional(),
  reason: z.string().optional(),
  outputs: parameterValuesSchema,
  /** What it hands on. A stage that did not end well hands on what it got. */
  files: filesSchema,
  /** Its loop sends the work back, for this reason. */
  sendsBack: z.string().optional(),
});
export type StageEnd = z.infer<typeof stageEndSchema>;

const taskSchema = z.object({ item: z.string().optional(), values: parameterValuesSchema });
export type Task = z.infer<typeof taskSchema>;

const joinSchema = z.object({
  parts: z.array(z.string()),
  /** The merged tree or, after a clash, the last one that could be made. */
  files: filesSchema,
  clash: z.object({ runId: z.string(), paths: z.array(z.string()) }).optional(),
});
export type Join = z.infer<typeof joinSchema>;

const heldSchema = z.object({ usd: z.number(), turns: z.number() });
export type Held = z.infer<typeof heldSchema>;

const ofRound = { stage: z.string(), round: z.number() };

export const workflowEvents = [
  /** Its needs have ended and its condition holds. It has one task, or one for each item. */
  event("stage.began", { ...ofRound, input: filesSchema, tasks: z.array(taskSchema) }),
  /** Committed with the `child.planned` of that run. `held` is set aside from the workflow's budget. */
  event("stage.assigned", { ...ofRound, task: z.number(), runId: z.string(), held: heldSchema }),
  /** The same, for a run of that stage's checks on other files. */
  event("stage.rechecking", { stage: z.string(), runId: z.string(), files: filesSchema }),
  /** Committed with the `child.reported` of that run. */
  event("stage.reported", { stage: z.string(), runId: z.string(), result: runResultSchema }),
  event("stage.ended", { ...ofRound, end: stageEndSchema }),
  /** The intent: committed before anything outside can see the request. */
  event("action.requested", { request: actionRequestSchema }),
  event("action.posted", { requestId: z.string() }),
  /** A signal. Only the first for a request counts. */
  event("action.answered", actionAnswerSchema.shape),
  event("workflow.joined", joinSchema.shape),
  /** Each `to`, and all that comes after it, begins a new round. */
  event("workflow.looped", { backs: z.array(sendBackSchema) }),
] as const;
export type WorkflowEvent = z.infer<(typeof workflowEvents)[number]>;
