import { z } from "zod";
import { oneLine } from "@/server/base/visible";
import type { Reply } from "@/server/outbound/exchange";
import { apiOf, msUntil, Refusal, refusalWith, retryAfterMs, type Access } from "../api";
import { ForgeError } from "../errors";
import { fitBody, fitTexts } from "../fit";
import type { Comment, Forge, MergeOutcome, PullRequest } from "../forge";
import { hooksOf } from "../hooks";
import {
  commentOfReview,
  commentShape,
  commitId,
  issueShape,
  login,
  oldestFirst,
  pullOf,
  pullShape,
  reviewShape,
  text,
  webUrl,
} from "../shapes";
import { GITHUB_EVENTS } from "./webhooks";

const BODY_LIMIT = 65_536;
const SECONDARY_LIMIT_MS = 60_000;
const ISSUE_PAGES = 2;
const MERGEABLE = ["clean", "unstable", "has_hooks"];
const NOT_STRICT =
  "Have the branch's rules require a status check and \"Require branches to be up to date before merging\", or let the token's user push to it.";

const repositoryShape = z.object({
  default_branch: z.string(),
  private: z.boolean(),
  permissions: z.object({ push: z.boolean(), admin: z.boolean() }).default({ push: false, admin: false }),
  allow_merge_commit: z.boolean().default(true),
  allow_squash_merge: z.boolean().default(true),
});
const remarkShape = z.object({
  id: z.number(),
  user: login,
  body: text,
  html_url: webUrl,
  created_at: text,
  path: text,
  line: z.number().nullish(),
  original_line: z.number().nullish(),
});
const ruleShape = z.object({
  type: z.string(),
  parameters: z
    .object({
      strict_required_status_checks_policy: z.boolean().optional(),
      required_status_checks: z.array(z.unknown()).optional(),
    })
    .optional(),
});

/** github.com and GitHub's hosted enterprises have their API on a host of its own. Enterprise Server has it under a path. */
export function apiRootOf(url: string): string {
  const { host } = new URL(url);
  return host === "github.com" || host.endsWith(".ghe.com") ? `https://api.${host}` : `${url}/api/v3`;
}

/** In GitHub's documented order: Retry-After, then the reset of a spent quota, then a minute for a secondary limit. */
function rateLimitMs(reply: Reply, message: string): number | undefined {
  if (reply.status !== 403 && reply.status !== 429) return undefined;
  const reset = reply.headers["x-ratelimit-remaining"] === "0" ? msUntil(reply, "x-ratelimit-reset") : undefined;
  const isLimit = reply.status === 429 || /rate limit/i.test(message);
  return retryAfterMs(reply) ?? reset ?? (isLimit ? SECONDARY_LIMIT_MS : undefined);
}

export function githubClient(access: Access): Forge {
  const api = apiOf(access, {
    title: "GitHub",
    root: apiRootOf(access.url),
    headers: {
      authorization: `Bearer ${access.token}`,
      accept: "application/vnd.github+json",
      "x-github-api-version": "2022-11-28",
    },
    pageSize: { per_page: 100 },
    rateLimitMs,
  });
  const repo = `/repos/${access.repository}`;
  const hooks = hooksOf(api, repo);
  const self = (): Promise<string> => api.get("/user", login);

  const commentsOf = (index: number): Promise<Comment[]> => api.list(`${repo}/issues/${index}/comments`, commentShape);

  async function readPullRequest(index: number): Promise<PullRequest> {
    const pull = pullOf(await api.get(`${repo}/pulls/${index}`, pullShape));
    if (pull.state !== "closed") return pull;
    const issue = await api.get(`${repo}/issues/${index}`, z.object({ closed_by: login }));
    return { ...pull, endedBy: issue.closed_by || null };
  }

  /** GitHub's merge names the head that it expects, but not the target. Only a rule of the branch holds that still. */
  async function mustBeUpToDate(branch: string): Promise<boolean> {
    const name = encodeURIComponent(branch);
    const rules = await api.list(`${repo}/rules/branches/${name}`, ruleShape).catch(refusalWith(403, 404));
    const isStrict = ({ parameters }: z.infer<typeof ruleShape>): boolean =>
      Boolean(parameters?.strict_required_status_checks_policy && parameters.required_status_checks?.length);
    if (!(rules instanceof Refusal) && rules.some(isStrict)) return true;
    const shape = z.object({ strict: z.boolean(), contexts: z.array(z.string()) });
    const checks = await api
      .get(`${repo}/branches/${name}/protection/required_status_checks`, shape)
      .catch(refusalWith(403, 404));
    return !(checks instanceof Refusal) && checks.strict && checks.contexts.length > 0;
  }

  async function lacks(head: string, base: string): Promise<boolean> {
    const path = `${repo}/compare/${encodeURIComponent(base)}...${head}`;
    return (await api.get(path, z.object({ behind_by: z.number() }), { per_page: 1 })).behind_by > 0;
  }

  async function mergePullRequest(index: number, { head }: { head: string }): Promise<MergeOutcome> {
    const read = await api.get(`${repo}/pulls/${index}`, pullShape.extend({ mergeable_state: z.string() }));
    const before = pullOf(read);
    if (before.headCommit !== head) return { kind: "moved" };
    if (before.mergeCommit) return { kind: "merged", commit: before.mergeCommit };
    // Both are asked first, because the rules do not bind a user who may bypass them.
    if (await lacks(head, before.base)) return { kind: "moved" };
    if (read.mergeable_state === "unknown")
      throw new ForgeError("GitHub is still checking the pull request.", { retry: true });
    if (!MERGEABLE.includes(read.mergeable_state)) {
      const why =
        read.mergeable_state === "blocked"
          ? "a required approval or check is missing"
          : `it is "${read.mergeable_state}"`;
      return { kind: "refused", reason: `GitHub will not merge it: ${why}.` };
    }
    if (!(await mustBeUpToDate(before.base))) return { kind: "unguarded", fix: NOT_STRICT };
    const allows = await api.get(repo, repositoryShape);
    const method = allows.allow_merge_commit ? "merge" : allows.allow_squash_merge ? "squash" : "rebase";
    const merged = await api
      .send("PUT", `${repo}/pulls/${index}/merge`, { sha: head, merge_method: method }, z.object({ sha: commitId }))
      .catch(refusalWith(403, 405, 409));
    if (!(merged instanceof Refusal)) return { kind: "merged", commit: merged.sha };
    if (merged.status === 409 || (await lacks(head, before.base))) return { kind: "moved" };
    return { kind: "refused", reason: `GitHub will not merge it: ${merged.said}.` };
  }

  return {
    bodyLimit: BODY_LIMIT,
    remote: () => ({
      url: `${access.url}/${access.repository}.git`,
      login: { user: "x-access-token", token: access.token },
    }),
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
      return ["write", "admin"].includes(
        (await api.find(path, z.object({ permission: z.string() })))?.permission ?? "",
      );
    },

    async findPullRequest({ head, base }) {
      const query = { state: "all", head: `${access.repository.split("/")[0]}:${head}`, base };
      const found = await api.list(`${repo}/pulls`, pullShape, query, 1);
      const pull = found.find(({ state }) => state === "open") ?? found[0];
      return pull && pullOf(pull);
    },

    openPullRequest: async ({ head, base, ...texts }) =>
      pullOf(await api.send("POST", `${repo}/pulls`, { head, base, ...fitTexts(texts, BODY_LIMIT) }, pullShape)),

    updatePullRequest: async (index, { state, ...texts }) =>
      pullOf(await api.send("PATCH", `${repo}/pulls/${index}`, { state, ...fitTexts(texts, BODY_LIMIT) }, pullShape)),

    // GitHub notices by itself that the target holds the head.
    markMerged: async () => undefined,

    async reviewComments(index) {
      const reviews = await api.list(`${repo}/pulls/${index}/reviews`, reviewShape);
      const remarks = await api.list(`${repo}/pulls/${index}/comments`, remarkShape);
      const submitted = reviews.filter(({ state }) => state !== "PENDING").map(commentOfReview);
      return oldestFirst([...(await commentsOf(index)), ...submitted, ...remarks.map(remarkOf)]);
    },

    async setStatus(commit, { state, context, description, url }) {
      // GitHub refuses a description that holds a character of four bytes.
      const plain = oneLine(description.replace(/[\u{10000}-\u{10ffff}]/gu, ""), 140);
      await api.send("POST", `${repo}/statuses/${commit}`, { state, context, description: plain, target_url: url });
    },

    comment: (thread, body) =>
      api.send("POST", `${repo}/issues/${thread.number}/comments`, { body: fitBody(body, BODY_LIMIT) }, commentShape),
    listComments: (thread) => commentsOf(thread.number),

    openIssue: ({ labels, ...texts }) =>
      api.send("POST", `${repo}/issues`, { ...fitTexts(texts, BODY_LIMIT), labels }, issueShape),

    async findIssue(marker) {
      const issues = await api.list(`${repo}/issues`, issueShape, { state: "all", creator: await self() }, ISSUE_PAGES);
      // This list holds pull requests too.
      return issues.find(({ body, url }) => body.includes(marker) && !/\/pull\/\d+$/.test(url));
    },

    async registerWebhook({ url, secret }) {
      const [id] = await hooks.idsTo(url);
      const hook = { active: true, events: GITHUB_EVENTS, config: { url, secret, content_type: "json" } };
      await (id === undefined
        ? api.send("POST", `${repo}/hooks`, hook)
        : api.send("PATCH", `${repo}/hooks/${id}`, hook));
    },
  };
}

function remarkOf({ id, user, body, html_url, created_at, path, ...at }: z.infer<typeof remarkShape>): Comment {
  const line = at.line ?? at.original_line ?? undefined;
  return { id: `remark-${id}`, kind: "review", author: user, body, url: html_url, createdAt: created_at, path, line };
}
