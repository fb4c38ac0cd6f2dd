import { z } from "zod";
import { contractSchema } from "@/server/contract/contract";
import { parameterValuesSchema } from "@/server/contract/parameters";
import { argsSchema } from "@/server/contract/tools";
import { pinnedWorkflowSchema, stageTermsSchema, workflowEvents } from "@/server/workflow/events";
import { acpEvents } from "./acp-events";
import { canaryMarkSchema } from "./canary";
import { childEvents, parentSchema } from "./child-events";
import { candidateChosen, entrantSchema } from "./contest-events";
import { compactionSchema, contextCompacted, requestMarkSchema } from "./context-events";
import { raisedBudgetSchema } from "./control";
import { deliveryMoved } from "./delivery-events";
import { AUDIT_DECISIONS } from "./dial";
import { effectMoveSchema, rollbackSchema } from "./effects";
import { event } from "./event";
import { checkResultSchema, judgeEditSchema, rulingSchema, violationSchema } from "./evidence";
import { forkSchema, inheritedEffectSchema } from "./fork";
import { pinnedHarnessSchema } from "./harness";
import { holdMarkSchema } from "./holds";
import { jobEvents } from "./jobs";
import { knowledgeEvents } from "./knowledge";
import { memoryRecalled } from "./memory";
import { originSchema } from "./origin";
import { outsideEvents } from "./outside-events";
import { groundworkFields, planEvents } from "./plan";
import { proxyEvents } from "./proxy-events";
import {
  actorSchema,
  approvalAnswerSchema,
  approvalRequestSchema,
  callResultSchema,
  memorySchema,
  reviewSchema,
  stopSchema,
  VERDICTS,
} from "./records";
import { recoveryFields } from "./recovery";
import { decisionSchema, pinnedToolSchema, policyLayerSchema, toolFactsSchema } from "./rights";
import { metCapSchema, reservationSchema } from "./spend";
import { trialSchema } from "./trial";
import {
  attestedWorkSchema,
  baseSchema,
  changeSchema,
  checkpointSchema,
  commandOutcomeSchema,
  hiddenFileSchema,
  hostVisitSchema,
  modelFactsSchema,
  modelFailureSchema,
  modelReplySchema,
  sandboxFactsSchema,
} from "./values";

/** Stored with every event. Released events must always parse, so add to them and never reshape them. */
export const EVENT_VERSION = 1;

const resultFields = {
  tree: z.string(),
  changes: z.array(changeSchema),
  /** The blob that holds the patch from the base to `tree`. */
  patch: z.string(),
  /** The patch is empty, because the secrets to take out of it could not be decrypted. */
  patchWithheld: z.boolean().optional(),
  /** Present when the patch is redacted: the files that hold a secret which the base's version does not. */
  secretFiles: z.array(z.object({ path: z.string(), secret: z.string() })).optional(),
};

export const runEventSchema = z.discriminatedUnion("type", [
  event("run.created", {
    runId: z.string(),
    organisationId: z.string(),
    projectId: z.string(),
    /** The contract's name, or one made from its objective. */
    name: z.string(),
    contract: contractSchema,
    contractVersion: z.number(),
    contractDigest: z.string(),
    author: actorSchema,
    /** Checked, with the defaults filled in. Absent when the contract declares none. */
    parameters: parameterValuesSchema.optional(),
    origin: originSchema.optional(),
    base: baseSchema,
    /** Null for attested work and rollbacks, which have no agent, and for an outside agent that picks its own. */
    model: modelFactsSchema.nullable(),
    fallback: modelFactsSchema.optional(),
    summariser: modelFactsSchema.optional(),
    judge: modelFactsSchema.optional(),
    hidden: z.array(hiddenFileSchema),
    attested: attestedWorkSchema.optional(),
    rollback: rollbackSchema.optional(),
    fork: forkSchema.optional(),
    parent: parentSchema.optional(),
    /** The run then has stages in place of an agent. */
    workflow: pinnedWorkflowSchema.optional(),
    stage: stageTermsSchema.optional(),
    trial: trialSchema.optional(),
    ...groundworkFields,
    /** For `best_of`. The run then has no agent and no model of its own. */
    entrants: z.array(entrantSchema).optional(),
    tools: z.array(pinnedToolSchema).optional(),
    /** The version of the prompt and the tools. */
    harness: z.string(),
    /** Absent for Belay's own harness. */
    harnessVersion: pinnedHarnessSchema.optional(),
    canary: canaryMarkSchema.optional(),
  }),
  /** A worker took the run. The time before this is not charged to it. */
  event("run.leased", { epoch: z.number() }),
  /** The worker kept the run through a short wait, which is not charged to it. */
  event("run.woken", {
    /** Only to let the run go. What it waited for still holds. */
    toRest: z.literal(true).optional(),
  }),
  event("run.waiting", {
    for: z.enum(["approval", "retry", "confirmation", "outcome", "cap", "agent", "children", "action"]),
    until: z.string().optional(),
  }),
  /** Belay itself could not go on. The run is tried again later. */
  event("run.interrupted", { message: z.string() }),
  event("run.cancelled", { by: actorSchema, reason: z.string().optional() }),
  /** With `hold`, it is a pause of many runs or the stop switch, which only the lifting of that hold ends. */
  event("run.paused", { by: actorSchema, reason: z.string().optional(), hold: holdMarkSchema.optional() }),
  event("run.resumed", { by: actorSchema, hold: holdMarkSchema.optional() }),
  event("message.sent", { by: actorSchema, text: z.string() }),
  /** After a finish that one of these budgets caused, it reopens the run. */
  event("budget.raised", { by: actorSchema, budget: raisedBudgetSchema }),
  /** The effects of a fork's ancestors, whenever they are not what the journal last said. */
  event("effects.inherited", { effects: z.array(inheritedEffectSchema) }),
  /** The call equals an inherited effect, so it gets that one's result and is not sent. */
  event("effect.reused", { effectId: z.string(), callId: z.string() }),
  /** The organisation's and the project's policy, whenever it is not what the journal last said. */
  event("policy.loaded", {
    layers: z.array(policyLayerSchema),
    /** Paths that were changed before these rules came to hold them. */
    unapproved: z.array(z.string()).optional(),
  }),
  /** The tools of one HTTP declaration or MCP server, whenever they are not what the journal last said. */
  event("tools.offered", { source: z.string(), tools: z.array(toolFactsSchema), problem: z.string().optional() }),
  event("workspace.preparing", {}),
  event("workspace.prepared", { sandbox: sandboxFactsSchema, setup: commandOutcomeSchema.optional() }),
  event("workspace.changed", {
    checkpoint: checkpointSchema,
    /** The first changes since the checkpoint before, of `total`. */
    changes: z.array(changeSchema),
    total: z.number(),
    /** Changed paths that need an approval and had none, because a command changed them. */
    unapproved: z.array(z.string()),
    /** Files of the base that are gone. Counted only under a `deleted_files` budget. */
    deleted: z.number().optional(),
  }),
  event("network.visited", { by: z.enum(["setup", "agent", "verifier", "mcp"]), visits: z.array(hostVisitSchema) }),
  event("attempt.started", { attempt: z.number(), ...recoveryFields }),
  event("spend.reserved", reservationSchema.shape),
  /** The request got no reply. */
  event("spend.released", { mayBeBilled: z.boolean() }),
  event("spend.capped", { cap: metCapSchema }),
  /** Someone changed the caps of the project while the run waited at one. */
  event("caps.changed", { by: actorSchema }),
  event("model.replied", {
    turn: z.number(),
    reply: modelReplySchema,
    durationMs: z.number(),
    request: requestMarkSchema.optional(),
  }),
  event("model.failed", {
    failure: modelFailureSchema,
    retryAt: z.string().optional(),
    compaction: compactionSchema.optional(),
    ...recoveryFields,
  }),
  contextCompacted,
  event("approval.requested", {
    request: approvalRequestSchema,
    decision: decisionSchema.optional(),
    ...recoveryFields,
  }),
  event("approval.answered", { approvalId: z.string(), answer: approvalAnswerSchema }),
  event("approval.expired", { approvalId: z.string() }),
  /** The intent: committed before the tool runs. */
  event("call.started", { callId: z.string(), tool: z.string(), decision: decisionSchema.optional() }),
  event("call.finished", { ...callResultSchema.shape, ...recoveryFields }),
  event("effect.prepared", {
    effectId: z.string(),
    callId: z.string(),
    tool: z.string(),
    target: z.string().optional(),
    args: argsSchema,
  }),
  event("effect.moved", effectMoveSchema.shape),
  /** Belay looks at it again at `until`, and holds no worker meanwhile. */
  event("effect.deferred", { effectId: z.string(), until: z.string(), detail: z.string() }),
  /** Only in journals from before child runs: the turns from here to `subagent.finished` are a subagent's. */
  event("subagent.started", { task: z.string() }),
  event("subagent.finished", { summary: z.string() }),
  ...childEvents,
  ...workflowEvents,
  candidateChosen,
  deliveryMoved,
  ...outsideEvents,
  ...acpEvents,
  ...proxyEvents,
  ...knowledgeEvents,
  ...planEvents,
  ...jobEvents,
  event("memory.recorded", memorySchema.shape),
  memoryRecalled,
  /** The agent says that it is done, which starts a verification and nothing more. */
  event("agent.claimed", { summary: z.string() }),
  event("verification.started", { attempt: z.number(), tree: z.string(), sandbox: sandboxFactsSchema }),
  event("check.started", { name: z.string() }),
  event("check.finished", { result: checkResultSchema }),
  event("judge.replied", { reply: modelReplySchema, durationMs: z.number() }),
  /** By a judge during a verification, or by a person after the finish. A later ruling replaces an earlier one. */
  event("sentence.ruled", { ruling: rulingSchema }),
  event("verification.finished", {
    violations: z.array(violationSchema),
    judgeEdits: z.array(judgeEditSchema),
    setup: commandOutcomeSchema.optional(),
  }),
  /** `minutes` ran out in the middle of a step, `usd` has no room for a useful reply, or an outside agent has no turn left. */
  event("budget.exhausted", { budget: z.enum(["minutes", "usd", "turns"]) }),
  event("run.finished", {
    verdict: z.enum(VERDICTS),
    stop: stopSchema.nullable(),
    ...resultFields,
  }),
  /** A reviewer takes an earlier attempt's files as the result. It issues a new receipt. */
  event("attempt.taken", { attempt: z.number(), by: actorSchema, ...resultFields }),
  event("review.recorded", reviewSchema.shape),
  /** A person has looked at a result that the dial accepted. */
  event("review.audited", { decision: z.enum(AUDIT_DECISIONS), by: actorSchema, reason: z.string().optional() }),
]);
export type RunEvent = z.infer<typeof runEventSchema>;

export const envelopeSchema = z.object({
  v: z.literal(EVENT_VERSION),
  /** From 1, with no gaps. */
  seq: z.number(),
  at: z.string(),
  /** The hash of the event before; for the first, the run's id. */
  prev: z.string(),
});

/** An event in its place in the journal. `hash` is the SHA-256 of its stored JSON. */
export type JournalEvent = RunEvent & z.infer<typeof envelopeSchema> & { hash: string };
export type EventOf<Type extends RunEvent["type"]> = Extract<JournalEvent, { type: Type }>;
