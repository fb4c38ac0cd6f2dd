import { randomUUID } from "node:crypto";
import { pageOf, route } from "./routes";

const LEVELS = { read: 20, write: 30, admin: 40 };
const PROJECT_ID = 7;
const refused = (status, message) => ({ status, json: { message } });
const userOf = (user) => (user ? { id: user.id, username: user.login } : null);
const stateOf = ({ state }) => (state === "open" ? "opened" : state);
const hookOf = ({ id, url }) => ({ id, url });
const labelsOf = (names) => names.map((title) => ({ title }));

/** The part of GitLab's REST API and webhooks that Belay uses. Its project lies in a subgroup. */
export function gitlabDialect(state, origin) {
  const repository = "acme/web/shop";
  const pageUrl = ({ kind, number }) =>
    `${origin}/${repository}/-/${kind === "pull" ? "merge_requests" : "issues"}/${number}`;
  const attributesOf = (thread) => ({
    id: thread.id,
    iid: thread.number,
    title: thread.title,
    description: thread.body || null,
    state: stateOf(thread),
    ...(thread.kind === "pull" && {
      source_branch: thread.head,
      target_branch: thread.base,
      source_project_id: PROJECT_ID,
      target_project_id: PROJECT_ID,
    }),
  });
  const hookedOf = (thread) => ({ ...attributesOf(thread), url: pageUrl(thread) });
  const issueOf = (issue) => ({
    ...attributesOf(issue),
    web_url: pageUrl(issue),
    author: userOf(issue.author),
    labels: issue.labels,
  });
  const isLinear = () => state.protection?.upToDate === true;
  const mergeStatusOf = (pull) => {
    if (pull.state !== "open") return "not_open";
    if (state.lacksApproval(pull)) return "not_approved";
    return isLinear() && state.isBehind(pull) ? "need_rebase" : "mergeable";
  };
  const pullOf = (pull) => ({
    ...issueOf(pull),
    sha: pull.headCommit,
    // A fast-forward makes no merge commit.
    merge_commit_sha: pull.mergeCommit === pull.headCommit ? null : (pull.mergeCommit ?? null),
    squash_commit_sha: null,
    detailed_merge_status: mergeStatusOf(pull),
    merge_user: userOf(pull.state === "merged" && pull.endedBy),
    closed_by: userOf(pull.state === "closed" && pull.endedBy),
  });
  const noteOf = ({ id, author, body, at, path, line, isThread = false, system = false }) => ({
    id,
    type: path ? "DiffNote" : isThread ? "DiscussionNote" : null,
    resolvable: Boolean(path) || isThread,
    author: userOf(author),
    body,
    created_at: at,
    system,
    ...(path && { position: { new_path: path, new_line: line } }),
  });

  function paged(items, { query }) {
    const { json, next } = pageOf(items, query, 20);
    return { json, headers: { "x-next-page": String(next ?? "") } };
  }
  const on = (kind, handle) => (request) => {
    const thread = state.thread({ kind, number: request.iid });
    return thread && handle(thread, request);
  };
  /** Of all quick actions, only /close. */
  function withQuickActions(user, thread, text = "") {
    if (/^\/close$/m.test(text) && thread.kind === "pull") state.end(thread, user);
    return thread;
  }
  const notesOn = (kind, path) => ({
    [`GET ${path}/:iid/notes`]: on(kind, (thread, request) =>
      paged((request.query.sort === "asc" ? thread.comments : thread.comments.toReversed()).map(noteOf), request),
    ),
    [`POST ${path}/:iid/notes`]: on(kind, (thread, { user, body: { body } }) =>
      body.length > 1_000_000
        ? refused(400, "Note is too long")
        : { status: 201, json: noteOf(state.comment(user, withQuickActions(user, thread, body), body)) },
    ),
  });
  const hookFrom = ({ url, token, ...events }) => ({ url, secret: token, events });

  const routes = {
    "GET ": ({ user }) => ({
      json: {
        id: PROJECT_ID,
        path_with_namespace: repository,
        default_branch: "main",
        visibility: "private",
        merge_method: isLinear() ? "ff" : "merge",
        permissions: { project_access: null, group_access: { access_level: LEVELS[user.role] } },
      },
    }),
    "GET /members/all/:id": ({ id }) => ({
      json: { access_level: LEVELS[state.users.find((user) => user.id === Number(id)).role] },
    }),

    "GET /merge_requests": (request) => {
      const { source_branch: head, target_branch: base, state: wanted = "all" } = request.query;
      const found = state.pulls.filter((pull) => (!head || pull.head === head) && (!base || pull.base === base));
      return paged(
        found
          .filter((pull) => wanted === "all" || stateOf(pull) === wanted)
          .toReversed()
          .map(pullOf),
        request,
      );
    },
    "POST /merge_requests": ({ user, body: { source_branch: head, target_branch: base, title, description } }) => {
      if (!state.branches.has(head) || !state.branches.has(base))
        return refused(400, { source_branch: ["does not exist"] });
      const open = state.pulls.find((pull) => pull.state === "open" && pull.head === head && pull.base === base);
      if (open)
        return refused(409, [`Another open merge request already exists for this source branch: !${open.number}`]);
      const pull = state.openPull(user, { head, base, title, body: description });
      return { status: 201, json: pullOf(withQuickActions(user, pull, description)) };
    },
    "GET /merge_requests/:iid": on("pull", (pull, { query }) => ({
      json: {
        ...pullOf(pull),
        ...(query.include_diverged_commits_count && { diverged_commits_count: state.isBehind(pull) }),
      },
    })),
    "PUT /merge_requests/:iid": on("pull", (pull, { user, body }) => {
      Object.assign(pull, { title: body.title ?? pull.title, body: body.description ?? pull.body });
      if (body.state_event === "close" && pull.state === "open") state.end(pull, user);
      return { json: pullOf(withQuickActions(user, pull, body.description)) };
    }),
    "PUT /merge_requests/:iid/merge": on("pull", (pull, { user, body }) => {
      if (mergeStatusOf(pull) !== "mergeable") return refused(405, "405 Method Not Allowed");
      if (body.sha && body.sha !== pull.headCommit) return refused(409, "SHA does not match HEAD of source branch");
      return state.merge(user, pull, { fastForward: isLinear() })
        ? { json: pullOf(pull) }
        : refused(422, "Branch cannot be merged");
    }),
    ...notesOn("pull", "/merge_requests"),
    ...notesOn("issue", "/issues"),

    "GET /issues": (request) => {
      const found = state.issues.filter(
        ({ author }) => request.query.scope !== "created_by_me" || author === request.user,
      );
      return paged(found.toReversed().map(issueOf), request);
    },
    "POST /issues": ({ user, body: { title, description, labels = "" } }) => ({
      status: 201,
      json: issueOf(state.openIssue(user, { title, body: description, labels: labels.split(",").filter(Boolean) })),
    }),
    "POST /statuses/:commit": ({
      user,
      commit,
      body: { state: result, name: context, description, target_url: url },
    }) => {
      if (!["pending", "running", "success", "failed", "canceled", "skipped"].includes(result))
        return refused(400, "state does not have a valid value");
      if (description?.length > 255) return refused(400, { description: ["is too long (maximum is 255 characters)"] });
      const last = state.statuses.findLast((status) => status.commit === commit && status.context === context);
      if (result === "pending" && last?.state === "pending")
        return refused(400, "Cannot transition status via :enqueue from :pending");
      const status = { state: result === "failed" ? "failure" : result, context, description, url };
      return { status: 201, json: { id: state.setStatus(user, commit, status).id } };
    },

    "GET /hooks": (request) => paged(state.hooks.map(hookOf), request),
    "POST /hooks": ({ body }) => {
      state.hooks.push({ ...state.stamp(), ...hookFrom(body) });
      return { status: 201, json: hookOf(state.hooks.at(-1)) };
    },
    "PUT /hooks/:id": ({ id, body }) => ({
      json: hookOf(
        Object.assign(
          state.hooks.find((hook) => hook.id === Number(id)),
          hookFrom(body),
        ),
      ),
    }),
    "DELETE /hooks/:id": ({ id }) => {
      state.hooks = state.hooks.filter((hook) => hook.id !== Number(id));
      return { status: 204 };
    },
  };

  const failedPipeline = ({ commit, name, branch }) => {
    const { id } = state.stamp();
    const pipeline = {
      id,
      name,
      status: "failed",
      sha: commit,
      ref: branch,
      tag: false,
      url: `${origin}/${repository}/-/pipelines/${id}`,
    };
    return [
      "pipeline_events",
      "Pipeline Hook",
      { object_kind: "pipeline", object_attributes: pipeline, merge_request: null },
    ];
  };
  const events = {
    push: ({ by, branch, commit, before }) => [
      "push_events",
      "Push Hook",
      {
        object_kind: "push",
        ref: `refs/heads/${branch}`,
        before,
        after: commit,
        user: undefined,
        user_username: by.login,
      },
    ],
    label: ({ issue }) => [
      "issues_events",
      "Issue Hook",
      {
        object_kind: "issue",
        object_attributes: { ...hookedOf(issue), action: "update" },
        labels: labelsOf(issue.labels),
        changes: { labels: { previous: labelsOf(issue.labels.slice(0, -1)), current: labelsOf(issue.labels) } },
      },
    ],
    comment: ({ thread, comment }) => {
      const { id, type, body, system } = noteOf(comment);
      const note = { id, type, note: body, system, action: "create", url: `${pageUrl(thread)}#note_${id}` };
      const about = { [thread.kind === "pull" ? "merge_request" : "issue"]: hookedOf(thread) };
      return system ? [] : ["note_events", "Note Hook", { object_kind: "note", object_attributes: note, ...about }];
    },
    end: ({ pull }) => [
      "merge_requests_events",
      "Merge Request Hook",
      {
        object_kind: "merge_request",
        object_attributes: { ...hookedOf(pull), action: pull.mergeCommit ? "merge" : "close" },
      },
    ],
    build: failedPipeline,
  };

  return {
    repository,
    protectedMessage: "GitLab: You are not allowed to push code to protected branches on this project.",
    /** The text of a review that does not approve starts a thread. */
    review(by, pull, review) {
      state.review(by, pull, review);
      if (review.body) state.comment(by, pull, review.body, { isThread: !review.approves });
      if (review.approves) state.comment(by, pull, "approved this merge request", { system: true });
    },
    rateLimit: (seconds) => ({
      status: 429,
      bytes: "Retry later\n",
      headers: {
        "retry-after": String(seconds),
        "ratelimit-remaining": "0",
        "ratelimit-reset": String(Math.ceil(Date.now() / 1000) + seconds),
      },
    }),

    answer(request) {
      const { user, method, path, query, body } = request;
      if (!user) return refused(401, "401 Unauthorized");
      if (path === "/api/v4/user") return { json: userOf(user) };
      if (path === "/api/v4/users")
        return { json: state.users.filter(({ login }) => login === query.username).map(userOf) };
      const root = `/api/v4/projects/${encodeURIComponent(repository)}`;
      if (!path.startsWith(root)) return refused(404, "404 Project Not Found");
      const isForbidden = path.startsWith(`${root}/hooks`)
        ? user.role !== "admin"
        : method !== "GET" && user.role === "read" && !path.includes("/issues");
      if (isForbidden) return refused(403, "403 Forbidden");
      if (Buffer.byteLength(body?.description ?? "") > 1_048_576) return refused(400, { description: ["is too long"] });
      if (body?.title?.length > 255) return refused(400, { title: ["is too long (maximum is 255 characters)"] });
      return route(routes, request, path.slice(root.length)) ?? refused(404, "404 Not found");
    },

    webhook(what, facts, hook) {
      const [setting, event, payload] = events[what]?.(facts) ?? [];
      if (!hook.events[setting]) return undefined;
      const body = JSON.stringify({
        user: userOf(facts.by),
        project: { id: PROJECT_ID, path_with_namespace: repository },
        ...payload,
      });
      const headers = { "x-gitlab-event": event, "x-gitlab-token": hook.secret, "idempotency-key": randomUUID() };
      return { body, headers: { ...headers, "content-type": "application/json" } };
    },
  };
}
