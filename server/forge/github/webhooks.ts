import { z } from "zod";
import type { Happening, WebhookDialect } from "../events";
import {
  actionOf,
  endedPullRequest,
  failedStatus,
  failedWorkflowRun,
  newComment,
  pushed,
  withSource,
} from "../payloads";
import { issueShape, number, text, webUrl } from "../shapes";
import { hmacOf, sameSecret } from "../signatures";

const READERS = new Map<string, (payload: unknown) => Happening | undefined>([
  ["issues", labelled],
  ["issue_comment", newComment],
  ["pull_request", endedPullRequest],
  ["pull_request_review", (payload) => reviewed(payload, "submitted", "review")],
  ["pull_request_review_comment", (payload) => reviewed(payload, "created", "comment")],
  ["push", pushed],
  ["status", failedStatus],
  ["workflow_run", failedWorkflowRun],
]);

export const GITHUB_EVENTS: string[] = [...READERS.keys()];

export const GITHUB_WEBHOOKS: WebhookDialect = {
  isSigned: (header, body, secret) => sameSecret(header("x-hub-signature-256"), `sha256=${hmacOf(body, secret)}`),
  read: (header, payload) => withSource(READERS.get(header("x-github-event"))?.(payload), payload),
};

function labelled(payload: unknown): Happening | undefined {
  if (actionOf(payload) !== "labeled") return undefined;
  const { issue, label } = z
    .object({ issue: issueShape, label: z.object({ name: z.string() }).optional() })
    .parse(payload);
  const { state } = z.object({ issue: z.object({ state: text }) }).parse(payload).issue;
  return label && state !== "closed"
    ? { type: "issue_labelled", labels: [label.name], isExact: true, issue }
    : undefined;
}

function reviewed(payload: unknown, action: string, key: "review" | "comment"): Happening | undefined {
  if (actionOf(payload) !== action) return undefined;
  const written = z.object({ body: text, html_url: webUrl }).optional();
  const parsed = z.object({ pull_request: z.object({ number }), review: written, comment: written }).parse(payload);
  const remark = parsed[key];
  return (
    remark && { type: "review_comment", number: parsed.pull_request.number, body: remark.body, url: remark.html_url }
  );
}
