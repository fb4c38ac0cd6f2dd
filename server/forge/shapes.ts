import { z } from "zod";
import type { Comment, Issue, PullRequest } from "./forge";

/** Forges give null, or nothing, for a text that was left empty. */
export const text = z
  .string()
  .nullish()
  .transform((value) => value ?? "");
export const commitId: z.ZodString = z.string().regex(/^[\da-f]{40,64}$/);
export const number: z.ZodInt = z
  .int()
  .min(1)
  .max(2 ** 31 - 1);
/** It becomes a link on a page. */
export const webUrl = text.transform((value) => (/^https?:\/\//i.test(value) ? value : ""));

// Gitea's API follows GitHub's in these.
export const login = z
  .object({ login: z.string() })
  .nullish()
  .transform((user) => user?.login ?? "");

export const issueShape = z
  .object({ number, title: text, body: text, html_url: webUrl })
  .transform(({ html_url: url, ...rest }): Issue => ({ ...rest, url }));

export const commentShape = z
  .object({ id: z.number(), user: login, body: text, html_url: webUrl, created_at: text })
  .transform(({ id, user, body, html_url: url, created_at: createdAt }): Comment => ({
    id: `comment-${id}`,
    kind: "conversation",
    author: user,
    body,
    url,
    createdAt,
  }));

export const pullShape = z.object({
  number,
  html_url: webUrl,
  state: z.string(),
  title: text,
  body: text,
  // GitHub's lists have only the time.
  merged: z.boolean().optional(),
  merged_at: text,
  merge_commit_sha: text,
  merged_by: login,
  head: z.object({ sha: z.string() }),
  base: z.object({ ref: z.string() }),
});

export function pullOf(pull: z.infer<typeof pullShape>): PullRequest {
  const isMerged = pull.merged ?? pull.merged_at !== "";
  return {
    number: pull.number,
    url: pull.html_url,
    state: isMerged ? "merged" : pull.state === "open" ? "open" : "closed",
    title: pull.title,
    body: pull.body,
    base: pull.base.ref,
    headCommit: pull.head.sha,
    // Until the merge, GitHub names a trial merge there.
    mergeCommit: isMerged ? pull.merge_commit_sha || pull.head.sha : null,
    endedBy: pull.merged_by || null,
  };
}

export const reviewShape = z.object({
  id: z.number(),
  user: login,
  body: text,
  state: z.string(),
  html_url: webUrl,
  submitted_at: text,
  dismissed: z.boolean().nullish(),
});

export function commentOfReview({
  id,
  user,
  body,
  state,
  html_url,
  submitted_at,
  dismissed,
}: z.infer<typeof reviewShape>): Comment {
  // GitHub can dismiss an approval at each push, and then no longer says that it was one.
  const isDismissed = state === "DISMISSED" || dismissed;
  const kind = isDismissed ? "conversation" : state === "APPROVED" ? "approval" : "review";
  return { id: `review-${id}`, kind, author: user, body, url: html_url, createdAt: submitted_at };
}

export function oldestFirst(comments: Comment[]): Comment[] {
  const written = comments.filter(({ body }) => body.trim() !== "");
  return written.toSorted((one, other) => Date.parse(one.createdAt) - Date.parse(other.createdAt));
}

export function branchOf(ref: string): string | undefined {
  return /^refs\/heads\/(.+)$/.exec(ref)?.[1];
}

/** A push that deletes a branch names a commit of zeros. */
export function isDeletion(commit: string): boolean {
  return /^0+$/.test(commit);
}
