import { z } from "zod";
import type { Happening, Subject, WebhookDialect } from "../events";
import { pushed } from "../payloads";
import { commitId, number, text, webUrl } from "../shapes";
import { sameSecret } from "../signatures";

const READERS = new Map<string, (payload: unknown) => Happening | undefined>([
  ["issue", labelled],
  ["note", noted],
  ["merge_request", ended],
  ["pipeline", failedPipeline],
  ["push", pushed],
]);

const subject = z
  .object({ iid: number, title: text, description: text, url: webUrl })
  .transform(({ iid, title, description, url }): Subject => ({ number: iid, title, body: description, url }));
const sourceShape = z.object({
  project: z.object({ path_with_namespace: z.string() }),
  user: z.object({ username: z.string() }).nullish(),
  user_username: text,
});

export const GITLAB_WEBHOOKS: WebhookDialect = {
  // GitLab sends the secret itself.
  isSigned: (header, _body, secret) => sameSecret(header("x-gitlab-token"), secret),
  read(_header, payload) {
    const happening = READERS.get(z.object({ object_kind: text }).parse(payload).object_kind)?.(payload);
    if (!happening) return undefined;
    const { project, user, user_username: pusher } = sourceShape.parse(payload);
    return { ...happening, sender: user?.username ?? pusher, repository: project.path_with_namespace };
  },
};

function attributesOf<Value>(payload: unknown, shape: z.ZodType<Value>): Value {
  return z.object({ object_attributes: shape }).parse(payload).object_attributes;
}

function labelled(payload: unknown): Happening | undefined {
  const titles = z.array(z.object({ title: z.string() }).transform(({ title }) => title)).default([]);
  const changes = z.object({ labels: z.object({ previous: titles, current: titles }).optional() }).optional();
  const all = z.object({ changes, labels: titles }).parse(payload);
  const { action, state } = attributesOf(payload, z.object({ action: text, state: text }));
  const { previous, current } = all.changes?.labels ?? { previous: [], current: action === "open" ? all.labels : [] };
  const labels = current.filter((title) => !previous.includes(title));
  if (labels.length === 0 || state === "closed") return undefined;
  return { type: "issue_labelled", labels, isExact: true, issue: attributesOf(payload, subject) };
}

function noted(payload: unknown): Happening | undefined {
  const shape = z.object({ note: text, url: webUrl, type: text, action: text, system: z.boolean().nullish() });
  const { note: body, url, type, action, system } = attributesOf(payload, shape);
  const { issue, merge_request: pull } = z
    .object({ issue: subject.optional(), merge_request: subject.optional() })
    .parse(payload);
  const about = pull ?? issue;
  if (!about || system || action === "update") return undefined;
  // Only a note in a thread, or on a line, has a type.
  if (pull && type) return { type: "review_comment", number: pull.number, body, url };
  const thread = {
    ...about,
    url: about.url || url.replace(/#.*/, ""),
    kind: pull ? ("pull" as const) : ("issue" as const),
  };
  return { type: "comment", thread, body, url };
}

function ended(payload: unknown): Happening | undefined {
  const shape = z.object({
    iid: number,
    action: text,
    source_branch: z.string(),
    target_branch: z.string(),
    url: webUrl,
  });
  const { iid, action, source_branch: head, target_branch: base, url } = attributesOf(payload, shape);
  if (action !== "merge" && action !== "close") return undefined;
  return { type: "pull_request_ended", number: iid, merged: action === "merge", head, base, url };
}

function failedPipeline(payload: unknown): Happening | undefined {
  const shape = z.object({
    status: z.string(),
    name: text,
    sha: commitId,
    ref: text,
    tag: z.boolean().nullish(),
    url: webUrl,
  });
  const { status, name, sha, ref, tag, url } = attributesOf(payload, shape);
  if (status !== "failed") return undefined;
  const request = z.object({ source_project_id: z.number(), target_project_id: z.number() }).nullish();
  const { merge_request: pull } = z.object({ merge_request: request }).parse(payload);
  // Anyone can call a fork's branch "main".
  const isOwnBranch = !tag && pull?.source_project_id === pull?.target_project_id;
  return { type: "build_failed", name: name || "pipeline", commit: sha, branch: isOwnBranch ? ref : null, url };
}
