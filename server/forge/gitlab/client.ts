import { z } from "zod";
import { oneLine } from "@/server/base/visible";
import type { Reply } from "@/server/outbound/exchange";
import { apiOf, msUntil, Refusal, refusalWith, retryAfterMs, type Access } from "../api";
import { ForgeError } from "../errors";
import { fitBody, fitTitle } from "../fit";
import type { Comment, Forge, Issue, MergeOutcome, PullRequest, Thread } from "../forge";
import { hooksOf } from "../hooks";
import { number, oldestFirst, text, webUrl } from "../shapes";

/** GitLab takes a million characters in a note and a megabyte in a description. No text this long is over either. */
const BODY_LIMIT = 300_000;
const UNTOLD_LIMIT_MS = 60_000;
const ISSUE_PAGES = 2;
const [DEVELOPER, MAINTAINER] = [30, 40];
const STILL_CHECKING = ["unchecked", "checking", "preparing", "approvals_syncing"];
const NOT_LINEAR =
  'Set the project\'s merge method to "Fast-forward merge" or "Merge commit with semi-linear history", or let the token\'s user push to the branch.';

const username = z
  .object({ username: z.string() })
  .nullish()
  .transform((user) => user?.username ?? "");
const level = z
  .object({ access_level: z.number() })
  .nullish()
  .transform((access) => access?.access_level ?? 0);
const pullShape = z.object({
  iid: number,
  web_url: webUrl,
  state: z.string(),
  title: text,
  description: text,
  target_branch: z.string(),
  source_project_id: z.number().nullable(),
  target_project_id: z.number(),
  sha: text,
  merge_commit_sha: text,
  squash_commit_sha: text,

  merge_user: username,
  closed_by: username,
});
const projectShape = z.object({
  default_branch: text,
  visibility: text,
  merge_method: text,
  permissions: z.object({ project_access: level, group_access: level }).optional(),
});
const issueShape = z
  .object({ iid: number, title: text, description: text, web_url: webUrl })
  .transform(({ iid, title, description, web_url }): Issue => ({
    number: iid,
    title,
    body: description,
    url: web_url,
  }));
const noteShape = z.object({
  id: z.number(),
  author: username,
  body: text,
  created_at: text,
  system: z.boolean(),
  resolvable: z.boolean().default(false),
  position: z.object({ new_path: text, new_line: z.number().nullish() }).nullish(),
});

/** The limits of single endpoints, such as the one for notes, come with no header. */
function rateLimitMs(reply: Reply): number | undefined {
  return reply.status === 429
    ? (retryAfterMs(reply) ?? msUntil(reply, "ratelimit-reset") ?? UNTOLD_LIMIT_MS)
    : undefined;
}

/** GitLab would run a line such as "/merge" as a quick action, with the token's rights. */
function inertBody(body: string): string {
  return fitBody(body, BODY_LIMIT).replace(/^\//gm, " /");
}

function textsOf({ title, body }: { title?: string; body?: string }): object {
  return {
    title: title === undefined ? undefined : fitTitle(title),
    description: body === undefined ? undefined : inertBody(body),
  };
}

export function gitlabClient(access: Access): Forge {
  const api = apiOf(access, {
    title: "GitLab",
    root: `${access.url}/api/v4`,
    headers: { authorization: `Bearer ${access.token}`, accept: "application/json" },
    pageSize: { per_page: 100 },
    rateLimitMs,
  });
  const project = `/projects/${encodeURIComponent(access.repository)}`;
  const hooks = hooksOf(api, project);
  const pulls = `${project}/merge_requests`;
  const readPullRequest = async (iid: number): Promise<PullRequest> =>
    pullOf(await api.get(`${pulls}/${iid}`, pullShape));

  function commentOf(
    thread: Thread,
    { id, author, body, created_at, position, resolvable }: z.infer<typeof noteShape>,
  ): Comment {
    const url = `${access.url}/${access.repository}/-/${pathOf(thread)}#note_${id}`;
    const at = position && { path: position.new_path, line: position.new_line ?? undefined };
    return {
      id: `note-${id}`,
      kind: resolvable ? "review" : "conversation",
      author,
      body,
      url,
      createdAt: created_at,
      ...at,
    };
  }

  async function listComments(thread: Thread): Promise<Comment[]> {
    const notes = await api.list(`${project}/${pathOf(thread)}/notes`, noteShape, {
      order_by: "created_at",
      sort: "asc",
    });
    return notes.filter(({ system }) => !system).map((note) => commentOf(thread, note));
  }

  /** What stands in the way of merging `head`, if anything does. */
  async function obstacleTo(iid: number, head: string): Promise<MergeOutcome | undefined> {
    const shape = pullShape.extend({ diverged_commits_count: z.number(), detailed_merge_status: z.string() });
    const pull = await api.get(`${pulls}/${iid}`, shape, { include_diverged_commits_count: "true" });
    const { mergeCommit } = pullOf(pull);
    const status = pull.detailed_merge_status;
    if (pull.sha !== head) return { kind: "moved" };
    if (mergeCommit) return { kind: "merged", commit: mergeCommit };
    // A project may be set to rebase by itself, which would merge a tree that nobody verified.
    if (pull.diverged_commits_count > 0) return { kind: "moved" };
    if (status === "mergeable") return undefined;
    if (STILL_CHECKING.includes(status) || pull.state === "locked") throw stillChecking();
    return { kind: "refused", reason: `GitLab will not merge it: ${status.replaceAll("_", " ")}.` };
  }

  async function mergePullRequest(iid: number, { head }: { head: string }): Promise<MergeOutcome> {
    const obstacle = await obstacleTo(iid, head);
    if (obstacle) return obstacle;
    // With these two methods, GitLab merges only a branch that holds the whole target.
    const { merge_method: method } = await api.get(project, projectShape);
    if (method !== "ff" && method !== "rebase_merge") return { kind: "unguarded", fix: NOT_LINEAR };
    const merged = await api
      .send("PUT", `${pulls}/${iid}/merge`, { sha: head }, pullShape)
      .catch(refusalWith(401, 405, 406, 409, 422));
    if (merged instanceof Refusal) {
      const why = merged.status === 401 ? "the token's user may not merge into this branch" : merged.said;
      return (await obstacleTo(iid, head)) ?? { kind: "refused", reason: `GitLab will not merge it: ${why}.` };
    }
    const { mergeCommit } = pullOf(merged);
    if (mergeCommit) return { kind: "merged", commit: mergeCommit };
    throw stillChecking();
  }

  return {
    bodyLimit: BODY_LIMIT,
    remote: () => ({ url: `${access.url}/${access.repository}.git`, login: { user: "oauth2", token: access.token } }),
    self: () => api.get("/user", username),
    readPullRequest,
    mergePullRequest,
    removeWebhook: hooks.removeTo,
    listComments,

    async repository() {
      const { default_branch: defaultBranch, visibility, permissions } = await api.get(project, projectShape);
      const own = Math.max(permissions?.project_access ?? 0, permissions?.group_access ?? 0);
      return {
        defaultBranch,
        isPrivate: visibility !== "public",
        mayPush: own >= DEVELOPER,
        mayAdminister: own >= MAINTAINER,
      };
    },

    async canWrite(login) {
      const [user] = await api.get("/users", z.array(z.object({ id: z.number() })), { username: login });
      return user !== undefined && ((await api.find(`${project}/members/all/${user.id}`, level)) ?? 0) >= DEVELOPER;
    },

    async findPullRequest({ head, base }) {
      const all = await api.list(pulls, pullShape, { state: "all", source_branch: head, target_branch: base }, 1);
      const found = all.filter((each) => each.source_project_id === each.target_project_id).map(pullOf);
      return found.find(({ state }) => state === "open") ?? found[0];
    },

    openPullRequest: async ({ head, base, ...texts }) =>
      pullOf(await api.send("POST", pulls, { source_branch: head, target_branch: base, ...textsOf(texts) }, pullShape)),

    updatePullRequest: async (iid, { state, ...texts }) =>
      pullOf(await api.send("PUT", `${pulls}/${iid}`, { state_event: state && "close", ...textsOf(texts) }, pullShape)),

    // GitLab notices by itself that the target holds the head.
    markMerged: async () => undefined,

    reviewComments: async (iid) => oldestFirst(await listComments({ kind: "pull", number: iid })),

    async setStatus(commit, { state, context, description, url }) {
      const status = {
        state: state === "failure" ? "failed" : state,
        name: context,
        description: oneLine(description, 255),
        target_url: url,
      };
      const refusal = await api.send("POST", `${project}/statuses/${commit}`, status).catch(refusalWith(400, 409));
      if (!(refusal instanceof Refusal)) return;
      if (refusal.status === 409) throw new ForgeError(refusal.message, { retry: true, status: 409 });
      // That is how GitLab says that the status is pending already.
      if (state !== "pending" || !/cannot transition/i.test(refusal.said)) throw refusal;
    },

    comment: async (thread, body) =>
      commentOf(
        thread,
        await api.send("POST", `${project}/${pathOf(thread)}/notes`, { body: inertBody(body) }, noteShape),
      ),

    openIssue: ({ labels, ...texts }) =>
      api.send("POST", `${project}/issues`, { ...textsOf(texts), labels: labels.join(",") }, issueShape),

    async findIssue(marker) {
      const issues = await api.list(`${project}/issues`, issueShape, { scope: "created_by_me" }, ISSUE_PAGES);
      return issues.find(({ body }) => body.includes(marker));
    },

    async registerWebhook({ url, secret }) {
      const [id] = await hooks.idsTo(url);
      const events = {
        push_events: true,
        issues_events: true,
        note_events: true,
        merge_requests_events: true,
        pipeline_events: true,
      };
      const hook = { url, token: secret, ...events };
      await (id === undefined
        ? api.send("POST", `${project}/hooks`, hook)
        : api.send("PUT", `${project}/hooks/${id}`, hook));
    },
  };
}

function stillChecking(): ForgeError {
  return new ForgeError("GitLab is still checking the merge request.", { retry: true });
}

function pathOf({ kind, number: iid }: Thread): string {
  return `${kind === "pull" ? "merge_requests" : "issues"}/${iid}`;
}

function pullOf(pull: z.infer<typeof pullShape>): PullRequest {
  // "locked" is the moment during a merge.
  const state = pull.state === "merged" || pull.state === "closed" ? pull.state : "open";
  return {
    number: pull.iid,
    url: pull.web_url,
    state,
    title: pull.title,
    body: pull.description,
    base: pull.target_branch,
    headCommit: pull.sha,
    mergeCommit: state === "merged" ? pull.merge_commit_sha || pull.squash_commit_sha || pull.sha : null,
    endedBy: { merged: pull.merge_user, closed: pull.closed_by, open: "" }[state] || null,
  };
}
