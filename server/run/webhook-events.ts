import { z } from "zod";
import { oneLine } from "@/server/base/visible";
import { questionIn, whatWillHappen } from "./approvals";
import { gistOf } from "./calls";
import { DIAL_CAUSES, DIAL_LEVELS } from "./dial";
import { needsPerson, standingOf } from "./effects";
import type { JournalEvent } from "./events";
import { approvalAnswerSchema, approvalRequestSchema, reviewSchema, stopSchema, VERDICTS } from "./records";
import { metCapSchema } from "./spend";
import type { RunState } from "./state";

/** A message names things and leaves the rest to the API, so that it stays small. */
const MAX_TEXT_CHARACTERS = 500;

const ofRun = z.object({
  runId: z.string(),
  /** Of the journal's event. It orders one run's messages. */
  seq: z.number(),
  projectId: z.string(),
  name: z.string(),
  parentRunId: z.string().nullable(),
});
const verdict = z.enum(VERDICTS);
const approvalId = z.string();

/** The `data` of each message. Programs are written against these, so add to them and never reshape them. */
export const WEBHOOK_DATA = {
  "run.created": ofRun.extend({ objective: z.string(), author: z.string() }).describe("A run was started."),
  "run.capped": ofRun
    .extend(metCapSchema.pick({ period: true, usd: true, until: true }).shape)
    .describe("A run waits at a spending cap of its project."),
  "run.finished": ofRun
    .extend({ verdict, stopReason: stopSchema.shape.reason.nullable(), usd: z.number().nullable() })
    .describe("A run finished, and has a receipt."),
  "run.revised": ofRun.extend({ verdict }).describe("A person's ruling or choice gave a finished run a new receipt."),
  "run.reviewed": ofRun
    .extend({ decision: reviewSchema.shape.decision, by: z.string(), branch: z.string().nullable() })
    .describe("A result was accepted, rejected or sent back for changes."),
  "approval.requested": ofRun
    .extend({ approvalId, summary: z.string(), detail: z.string() })
    .extend(approvalRequestSchema.pick({ kind: true, tool: true, risk: true, reason: true, expiresAt: true }).shape)
    .describe("A call, a plan, a result or a question waits for a person."),
  "approval.answered": ofRun
    .extend({ approvalId, decision: approvalAnswerSchema.shape.decision, by: z.string() })
    .describe("An approval was approved or denied."),
  "approval.expired": ofRun.extend({ approvalId }).describe("Nobody answered an approval in time."),
  "effect.unknown": ofRun
    .extend({ effectId: z.string(), tool: z.string(), state: z.string(), detail: z.string() })
    .describe("A person has to say whether an effect took place."),
  "dial.lowered": z
    .object({
      projectId: z.string(),
      kind: z.string(),
      version: z.number(),
      level: z.enum(DIAL_LEVELS),
      cause: z.enum(DIAL_CAUSES),
      by: z.string(),
      runId: z.string().nullable(),
    })
    .describe("The autonomy dial of a kind of work came down, so people review all of it again."),
  ping: z.object({ endpointId: z.string(), by: z.string() }).describe("Someone tested the endpoint."),
};

export type MessageType = keyof typeof WEBHOOK_DATA;
export type WebhookEvent = Exclude<MessageType, "ping">;
export const WEBHOOK_EVENTS = Object.keys(WEBHOOK_DATA).filter((type) => type !== "ping") as WebhookEvent[];

export const ENDPOINT_KINDS = ["webhook", "slack", "email"] as const;
export type EndpointKind = (typeof ENDPOINT_KINDS)[number];

export const DELIVERY_STATUSES = ["pending", "sending", "delivered", "failed"] as const;
export type DeliveryStatus = (typeof DELIVERY_STATUSES)[number];

/** A program is told everything, and a person only what waits for one. */
export function defaultEventsOf(kind: EndpointKind): WebhookEvent[] {
  return kind === "webhook" ? WEBHOOK_EVENTS : ["approval.requested", "effect.unknown", "dial.lowered"];
}

type Content<Type extends MessageType = MessageType> = {
  [Each in Type]: { type: Each; data: z.infer<(typeof WEBHOOK_DATA)[Each]> };
}[Type];
export type WebhookMessage = Content & { timestamp: string };

/** What the outside is told of these events. `run` is the state after them. */
export function messagesOf(events: JournalEvent[], run: RunState): WebhookMessage[] {
  if (run.trial || run.attested?.forDelivery) return [];
  return events.flatMap((event) => {
    const content = contentOf(event, run);
    // A child is part of its parent's work, so only what holds the work up is told of it.
    const isInner = run.parent !== undefined && content?.type.startsWith("run.") && content.type !== "run.capped";
    return content && !isInner ? [{ ...content, timestamp: event.at }] : [];
  });
}

function contentOf(event: JournalEvent, run: RunState): Content<WebhookEvent> | undefined {
  const { runId, projectId, name, parent } = run;
  const about = { runId, seq: event.seq, projectId, name: short(name), parentRunId: parent?.runId ?? null };
  switch (event.type) {
    case "run.created":
      return {
        type: "run.created",
        data: { ...about, objective: short(event.contract.objective), author: short(event.author.name) },
      };
    case "spend.capped": {
      const { period, usd, until, brief } = event.cap;
      return brief ? undefined : { type: "run.capped", data: { ...about, period, usd, until } };
    }
    case "run.finished":
      return {
        type: "run.finished",
        data: { ...about, verdict: event.verdict, stopReason: event.stop?.reason ?? null, usd: run.cost.usd },
      };
    case "sentence.ruled":
    case "attempt.taken": {
      const outcome = run.outcomes.at(-1);
      const isAfterFinish = run.finished !== null && run.finished.seq < event.seq;
      return outcome && isAfterFinish
        ? { type: "run.revised", data: { ...about, verdict: outcome.verdict } }
        : undefined;
    }
    case "review.recorded":
      return {
        type: "run.reviewed",
        data: { ...about, decision: event.decision, by: short(event.by.name), branch: event.delivery?.branch ?? null },
      };
    case "approval.requested": {
      const { id, kind, tool, args, risk, reason, expiresAt } = event.request;
      const detail = kind === "question" ? questionIn(args) : gistOf(tool, args);
      const words = { summary: short(whatWillHappen(event.request)), detail: short(detail), reason: short(reason) };
      return { type: "approval.requested", data: { ...about, approvalId: id, kind, tool, risk, ...words, expiresAt } };
    }
    case "approval.answered": {
      const { decision, by } = event.answer;
      return {
        type: "approval.answered",
        data: { ...about, approvalId: event.approvalId, decision, by: short(by.name) },
      };
    }
    case "approval.expired":
      return { type: "approval.expired", data: { ...about, approvalId: event.approvalId } };
    case "effect.moved": {
      const effect = needsPerson(event) && run.effects.find(({ id }) => id === event.effectId);
      if (!effect || !needsPerson(effect)) return undefined;
      const facts = { effectId: effect.id, tool: effect.tool, state: standingOf(event) };
      return { type: "effect.unknown", data: { ...about, ...facts, detail: short(event.detail ?? "") } };
    }
    default:
      return undefined;
  }
}

function short(text: string): string {
  // Many JSON parsers refuse half a surrogate pair.
  return oneLine(text.slice(0, MAX_TEXT_CHARACTERS * 4).replace(/\p{Cs}/gu, "\ufffd"), MAX_TEXT_CHARACTERS);
}
