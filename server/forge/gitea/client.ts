import { z } from "zod";
import { oneLine } from "@/server/base/visible";
import { apiOf, Refusal, refusalWith, retryAfterMs, type Access } from "../api";
import { ForgeError } from "../errors";
import { fitBody, fitTexts } from "../fit";
import type { Comment, Forge, MergeOutcome, PullRequest } from "../forge";
import { hooksOf } from "../hooks";
import {
  commentOfReview,
  commentShape,
  issueShape,
  login,
  oldestFirst,
  pullOf,
  pullShape as commonPullShape,
  reviewShape,
  text,
  webUrl,
} from "../shapes";

/** Gitea sets no limit of its own, but its column for a comment is small on an old MySQL. */
const BODY_LIMIT = 65_535;
const UNTOLD_LIMIT_MS = 60_000;
const ISSUE_PAGES = 4;
const HOOK_EVENTS = ["push", "issues", "issue_comment", "pull_request", "status", "workflow_run"];

const NO_FAST_FORWARD = 'Allow the merge style "Fast-forward only" in the repository\'s settings.';

const side = z.object({ ref: text, sha: text, repo_id: z.number() });
const pullShape = commonPullShape.extend({ head: side, base: side });
const repositoryShape = z.object({
  default_branch: z.string(),
  private: z.boolean(),
  permissions: z.object({ push: z.boolean(), admin: z.boolean() }),
  allow_fast_forward_only_merge: z.boolean().default(false),
  allow_manual_merge: z.boolean().default(false),
});
const remarkShape = z.object({
  id: z.number(),
  user: login,
  body: text,
  html_url: webUrl,
  created_at: text,
  path: text,
  position: z.number().nullish(),
});
const labelShape = z.object({ id: z.number(), name: z.string() });

/** Also Forgejo, which keeps this part of Gitea's API. */
export function giteaClient(access: Access): Forge {
  const api = apiOf(access, {
    title: "Gitea",
    root: `${access.url}/api/v1`,
    headers: { authorization: `token ${access.token}`, accept: "application/json" },
    pageSize: { limit: 50 },
    // Gitea has no rate limit. A proxy in front of it may.
    rateLimitMs: (reply) => (reply.status === 429 ? (retryAfterMs(reply) ?? UNTOLD_LIMIT_MS) : undefined),
  });
  const repo = `/repos/${access.repository}`;
  const hooks = hooksOf(api, repo);
  const self = (): Promise<string> => api.get("/user", login);

  // This list is not paged.
  const commentsOf = (index: number): Promise<Comment[]> =>
    api.get(`${repo}/issues/${index}/comments`, z.array(commentShape));

  async function readPullRequest(index: number): Promise<PullRequest> {
    const pull = pullOf(await api.get(`${repo}/pulls/${index}`, pullShape));
    if (pull.state !== "closed") return pull;
    const timeline = await api.get(`${repo}/issues/${index}/timeline`, z.array(z.object({ type: text, user: login })));
    return { ...pull, endedBy: timeline.findLast(({ type }) => type === "close")?.user || null };
  }

  async function mergePullRequest(index: number, { head }: { head: string }): Promise<MergeOutcome> {
    const before = await readPullRequest(index);
    if (before.headCommit !== head) return { kind: "moved" };
    if (before.mergeCommit) return { kind: "merged", commit: before.mergeCommit };
    if (!(await api.get(repo, repositoryShape)).allow_fast_forward_only_merge) {
      const branch = await api.get(
        `${repo}/branches/${encodeURIComponent(before.base)}`,
        z.object({ protected: z.boolean() }),
      );
      if (!branch.protected) return { kind: "unguarded", fix: NO_FAST_FORWARD };
      return { kind: "refused", reason: `${before.base} is protected. ${NO_FAST_FORWARD}` };
    }
    const merge = { Do: "fast-forward-only", head_commit_id: head };
    const failure = await api.send("POST", `${repo}/pulls/${index}/merge`, merge).then(
      () => undefined,
      (error: unknown) => error,
    );
    if (failure === undefined) return { kind: "merged", commit: head };
    // Gitea answers 500 when the branches have diverged, so its status alone tells nothing.
    if (failure instanceof ForgeError && failure.status && !failure.isRateLimit && (await lacks(head, before.base))) {
      return { kind: "moved" };
    }
    const { status, said } = refusalWith(403, 405, 409)(failure);
    if (status === 409 && /out of date/i.test(said)) return { kind: "moved" };
    if (/try again later/i.test(said)) {
      throw new ForgeError("Gitea is still checking the pull request.", { retry: true, status });
    }
    return { kind: "refused", reason: `Gitea will not merge it: ${said || "no reason was given"}.` };
  }

  async function lacks(head: string, base: string): Promise<boolean> {
    const query = { sha: base, not: head, limit: 1, stat: "false", files: "false", verification: "false" };
    return ((await api.find(`${repo}/commits`, z.array(z.unknown()), query)) ?? []).length > 0;
  }

  async function labelIds(names: string[]): Promise<number[]> {
    const known = names.length > 0 ? await api.list(`${repo}/labels`, labelShape) : [];
    const ids: number[] = [];
    for (const name of new Set(names)) {
      const label =
        known.find((each) => each.name.toLowerCase() === name.toLowerCase()) ??
        (await api.send("POST", `${repo}/labels`, { name, color: "#ededed" }, labelShape));
      ids.push(label.id);
    }
    return ids;
  }

  return {
    bodyLimit: BODY_LIMIT,
    remote: () => ({ url: `${access.url}/${access.repository}.git`, login: { user: "belay", token: access.token } }),
    self,
    readPullRequest,
    mergePullRequest,
    removeWebhook: hooks.removeTo,

    async repository() {
      const { default_branch: defaultBranch, private: isPrivate, permissions } = await api.get(repo, repositoryShape);
      return { defaultBranch, isPrivate, mayPush: permissions.push, mayAdminister: permissions.admin };
    },

    async canWrite(user) {
      const path = `${repo}/collaborators/${encodeURIComponent(user)}/permission`;
      const found = await api.find(path, z.object({ permission: z.string() })).catch(refusalWith(403));
      if (found instanceof Refusal) {
        const problem = "Gitea tells only a repository's administrators who may write to it.";
        throw new ForgeError(`${problem} Make the token's user one.`, { retry: false, status: 403 });
      }
      return ["write", "admin", "owner"].includes(found?.permission ?? "");
    },

    async findPullRequest({ head, base }) {
      const path = `${repo}/pulls/${encodeURIComponent(base)}/${head.split("/").map(encodeURIComponent).join("/")}`;
      const first = await api.find(path, pullShape);
      if (!first || first.state === "open") return first && pullOf(first);
      const open = await api.list(`${repo}/pulls`, pullShape, { state: "open", base_branch: base });
      return pullOf(open.find((each) => each.head.ref === head && each.head.repo_id === each.base.repo_id) ?? first);
    },

    openPullRequest: async ({ head, base, ...texts }) =>
      pullOf(await api.send("POST", `${repo}/pulls`, { head, base, ...fitTexts(texts, BODY_LIMIT) }, pullShape)),

    updatePullRequest: async (index, { state, ...texts }) =>
      pullOf(await api.send("PATCH", `${repo}/pulls/${index}`, { state, ...fitTexts(texts, BODY_LIMIT) }, pullShape)),

    /** Gitea does not notice such a push, and takes Belay's word for it only where manual merges are allowed. */
    async markMerged(index, commit) {
      if ((await readPullRequest(index)).state !== "open") return;
      if ((await api.get(repo, repositoryShape)).allow_manual_merge) {
        await api.send("POST", `${repo}/pulls/${index}/merge`, { Do: "manually-merged", MergeCommitID: commit });
      } else await api.send("PATCH", `${repo}/pulls/${index}`, { state: "closed" });
    },

    async reviewComments(index) {
      const shape = reviewShape.extend({ comments_count: z.number() });
      const reviews = await api.list(`${repo}/pulls/${index}/reviews`, shape);
      const comments = await commentsOf(index);
      for (const review of reviews.filter(({ state }) => state !== "PENDING")) {
        comments.push(commentOfReview(review));
        if (review.comments_count === 0) continue;
        const remarks = await api.get(`${repo}/pulls/${index}/reviews/${review.id}/comments`, z.array(remarkShape));
        comments.push(...remarks.map(remarkOf));
      }
      return oldestFirst(comments);
    },

    async setStatus(commit, { state, context, description, url }) {
      const status = { state, context, description: oneLine(description, 255), target_url: url };
      await api.send("POST", `${repo}/statuses/${commit}`, status);
    },

    comment: (thread, body) =>
      api.send("POST", `${repo}/issues/${thread.number}/comments`, { body: fitBody(body, BODY_LIMIT) }, commentShape),
    listComments: (thread) => commentsOf(thread.number),

    openIssue: async ({ labels, ...texts }) =>
      api.send(
        "POST",
        `${repo}/issues`,
        { ...fitTexts(texts, BODY_LIMIT), labels: await labelIds(labels) },
        issueShape,
      ),

    async findIssue(marker) {
      const query = { state: "all", type: "issues", created_by: await self() };
      return (await api.list(`${repo}/issues`, issueShape, query, ISSUE_PAGES)).find(({ body }) =>
        body.includes(marker),
      );
    },

    /** An edit cannot change a hook's secret. The new one comes first, so that no event falls between the two. */
    async registerWebhook({ url, secret }) {
      const old = await hooks.idsTo(url);
      const config = { url, secret, content_type: "json" };
      await api.send("POST", `${repo}/hooks`, { type: "gitea", active: true, config, events: HOOK_EVENTS });
      await hooks.remove(old);
    },
  };
}

function remarkOf({ id, user, body, html_url, created_at, path, position }: z.infer<typeof remarkShape>): Comment {
  return {
    id: `remark-${id}`,
    kind: "review",
    author: user,
    body,
    url: html_url,
    createdAt: created_at,
    path,
    line: position || undefined,
  };
}
