import { formatUsd } from "@/server/receipt/figures";
import { CAUSE_WORDS } from "@/server/run/dial";
import type { WebhookMessage } from "@/server/run/webhook-events";
import { inert } from "./inert";

/** A message in words, for a person. */
export interface Notice {
  /** Belay's own words, and nobody else's. */
  headline: string;
  /** Each is one inert line. */
  facts: [label: string, text: string][];
  /** What following the link is for. */
  action: string;
}

const ASKS = {
  call: "A call waits for your approval",
  result: "A result waits for your approval",
  plan: "A plan waits for your approval",
  gate: "A workflow waits at a gate",
  question: "An agent has a question",
};
const REVIEWS = { accepted: "accepted", rejected: "rejected", changes_requested: "sent back for changes" };

/** The page on which a person acts on the message. */
export function pathOf({ type, data }: WebhookMessage): string {
  switch (type) {
    case "ping":
      return "/webhooks";
    case "dial.lowered":
      return `/autonomy?project=${data.projectId}`;
    case "approval.requested":
      return `/inbox?item=${data.approvalId}`;
    case "effect.unknown":
      return `/effects/${data.effectId}`;
    case "run.finished":
    case "run.revised":
    case "run.reviewed":
      return `/runs/${data.runId}/receipt`;
    default:
      return `/runs/${data.runId}`;
  }
}

export function noticeOf(message: WebhookMessage): Notice {
  const [headline, action, facts] = wordsOf(message);
  const all = Object.entries({ Run: "name" in message.data ? message.data.name : null, ...facts });
  return { headline, action, facts: all.flatMap(([label, text]) => (text ? [[label, inert(text)]] : [])) };
}

function wordsOf({ type, data }: WebhookMessage): [string, string, Record<string, string | null | undefined>] {
  switch (type) {
    case "ping":
      return ["This is a test from Belay", "See the endpoints", { "Sent by": data.by }];
    case "dial.lowered":
      return [
        "An autonomy dial came down, so people review everything again",
        "See the dial",
        { "Kind of work": data.kind, Cause: CAUSE_WORDS[data.cause], By: data.by, Run: data.runId },
      ];
    case "run.created":
      return ["A run started", "Follow the run", { Objective: data.objective, Author: data.author }];
    case "run.capped":
      return [
        `A run waits at a ${data.period} cap`,
        "See the run",
        { Cap: formatUsd(data.usd), Until: timeOf(data.until) },
      ];
    case "run.finished": {
      const cost = data.usd === null ? "unknown" : formatUsd(data.usd);
      return [`A run finished: ${data.verdict}`, "Review the receipt", { "Stopped by": data.stopReason, Cost: cost }];
    }
    case "run.revised":
      return [`A run has a new receipt: ${data.verdict}`, "Review the receipt", {}];
    case "run.reviewed":
      return [`A result was ${REVIEWS[data.decision]}`, "See the receipt", { By: data.by, Branch: data.branch }];
    case "approval.requested": {
      const { kind, summary, detail, reason, risk, expiresAt } = data;
      const asked =
        kind === "question"
          ? { Question: detail }
          : { What: summary, Detail: summary.endsWith(detail) ? null : detail, Why: reason, Risk: risk };
      return [ASKS[kind], "Answer in Belay", { ...asked, Expires: timeOf(expiresAt) }];
    }
    case "approval.answered":
      return [`An approval was ${data.decision === "approve" ? "given" : "denied"}`, "See the run", { By: data.by }];
    case "approval.expired":
      return ["An approval expired with no answer", "See the run", {}];
    case "effect.unknown":
      return [
        "Belay cannot tell whether an effect took place",
        "Settle it in Belay",
        { Tool: data.tool, Detail: data.detail },
      ];
  }
}

function timeOf(at: string): string {
  return `${at.slice(0, 16).replace("T", " ")} UTC`;
}
