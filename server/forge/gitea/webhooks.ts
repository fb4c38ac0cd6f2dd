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
  ["pull_request_comment", reviewed],
  ["pull_request_approved", reviewed],
  ["pull_request_rejected", reviewed],
  ["push", pushed],
  ["status", failedStatus],
  ["workflow_run", failedWorkflowRun],
]);

export const GITEA_WEBHOOKS: WebhookDialect = {
  isSigned: (header, body, secret) =>
    sameSecret(header("x-gitea-signature") || header("x-forgejo-signature"), hmacOf(body, secret)),
  read: (header, payload) =>
    withSource(READERS.get(header("x-gitea-event") || header("x-forgejo-event"))?.(payload), payload),
};

/** An issue that is opened with labels sends this too. So does the removal of a label. */
function labelled(payload: unknown): Happening | undefined {
  if (!["label_updated", "label_cleared"].includes(actionOf(payload))) return undefined;
  const shape = z.object({ state: z.string(), labels: z.array(z.object({ name: z.string() })).nullable() });
  const { state, labels } = z.object({ issue: shape }).parse(payload).issue;
  if (state !== "open") return undefined;
  const { issue } = z.object({ issue: issueShape }).parse(payload);
  return { type: "issue_labelled", labels: labels?.map(({ name }) => name) ?? [], isExact: false, issue };
}

function reviewed(payload: unknown): Happening | undefined {
  if (actionOf(payload) !== "reviewed") return undefined;
  const shape = z.object({ pull_request: z.object({ number, html_url: webUrl }), review: z.object({ content: text }) });
  const { pull_request: pull, review } = shape.parse(payload);
  return { type: "review_comment", number: pull.number, body: review.content, url: pull.html_url };
}
