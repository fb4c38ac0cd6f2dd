import { createHmac, randomUUID } from "node:crypto";
import { pageOf, route } from "./routes";

const MAX_BODY = 65_536;
const NOT_FOUND = { status: 404, json: { message: "Not Found" } };
const refused = (status, message) => ({ status, json: { message } });
const invalid = (message) => ({
  status: 422,
  json: { message: "Validation Failed", errors: [{ code: "custom", message }] },
});
const userOf = (user) => (user ? { id: user.id, login: user.login } : null);
const hookOf = ({ id, url, events }) => ({ id, active: true, events, config: { url, secret: "********" } });

/** The part of GitHub's REST API and webhooks that Belay uses, at Enterprise Server's path. */
export function githubDialect(state, origin) {
  const repository = "acme/shop";
  const pageUrl = ({ kind, number }) => `${origin}/${repository}/${kind === "pull" ? "pull" : "issues"}/${number}`;
  const common = (thread) => ({
    number: thread.number,
    html_url: pageUrl(thread),
    state: thread.state === "open" ? "open" : "closed",
    title: thread.title,
    body: thread.body || null,
    user: userOf(thread.author),
    labels: thread.labels.map((name) => ({ name })),
  });
  const issueOf = (thread) => ({
    ...common(thread),
    ...(thread.kind === "pull" && { pull_request: { html_url: pageUrl(thread) } }),
  });
  const listedPull = (pull) => ({
    ...common(pull),
    merged_at: pull.mergeCommit ? pull.endedAt : null,
    // An open pull request names a trial merge.
    merge_commit_sha: pull.mergeCommit ?? "f".repeat(40),
    head: { ref: pull.head, label: `acme:${pull.head}`, sha: pull.headCommit },
    base: { ref: pull.base, label: `acme:${pull.base}`, sha: state.branches.get(pull.base) },
  });
  const pullOf = (pull) => ({
    ...listedPull(pull),
    merged: pull.state === "merged",
    mergeable_state: state.lacksApproval(pull) ? "blocked" : "clean",
    merged_by: userOf(pull.mergeCommit && pull.endedBy),
  });
  const commentOf = (thread, { id, author, body, at, path, line }) => ({
    id,
    user: userOf(author),
    body,
    created_at: at,
    html_url: `${pageUrl(thread)}#${path ? "discussion_r" : "issuecomment-"}${id}`,
    ...(path && { path, line }),
  });
  const reviewOf = (pull, { id, author, body, at, approves }) => ({
    id,
    user: userOf(author),
    body,
    state: approves ? "APPROVED" : "COMMENTED",
    submitted_at: at,
    html_url: `${pageUrl(pull)}#pullrequestreview-${id}`,
  });

  function paged(items, { path, query }) {
    const { json, next } = pageOf(items, query, 30);
    return {
      json,
      headers: next && { link: `<${origin}${path}?${new URLSearchParams({ ...query, page: next })}>; rel="next"` },
    };
  }
  const onThread = (kinds, handle) => (request) => {
    const thread = kinds.map((kind) => state.thread({ kind, number: request.number })).find(Boolean);
    return thread && handle(thread, request);
  };
  const onPull = (handle) => onThread(["pull"], handle);
  const hasState =
    (wanted = "open") =>
    (thread) =>
      wanted === "all" || common(thread).state === wanted;
  const hookFrom = ({ config, events }) => ({ url: config.url, secret: config.secret, events });

  const routes = {
    "GET ": ({ user }) => ({
      json: {
        full_name: repository,
        default_branch: "main",
        private: true,
        permissions: { pull: true, push: user.role !== "read", admin: user.role === "admin" },
      },
    }),
    "GET /collaborators/:login/permission": ({ login }) =>
      state.user(login) && { json: { permission: state.user(login).role } },
    "GET /rules/branches/:branch": (request) => {
      const protection = state.protectionOf(request.branch);
      const parameters = {
        strict_required_status_checks_policy: protection?.upToDate,
        required_status_checks: [{ context: "belay" }],
      };
      return paged(protection ? [{ type: "required_status_checks", parameters }] : [], request);
    },
    "GET /branches/:branch/protection/required_status_checks": () => refused(404, "Branch not protected"),
    "GET /compare/:range": ({ range }) => ({ json: { behind_by: state.hosted.countAhead(...range.split("...")) } }),

    "GET /pulls": (request) => {
      const { head, base } = request.query;
      const found = state.pulls.filter(
        (pull) => (!head || head === `acme:${pull.head}`) && (!base || base === pull.base),
      );
      return paged(found.filter(hasState(request.query.state)).toReversed().map(listedPull), request);
    },
    "POST /pulls": ({ user, body }) => {
      const [head, base] = [state.branches.get(body.head), state.branches.get(body.base)];
      if (!head || !base) return invalid(`${head ? "base" : "head"} is invalid`);
      if (state.hosted.countAhead(head, base) === 0) return invalid(`No commits between ${body.base} and ${body.head}`);
      if (state.pulls.some((pull) => pull.state === "open" && pull.head === body.head && pull.base === body.base)) {
        return invalid(`A pull request already exists for acme:${body.head}.`);
      }
      return { status: 201, json: pullOf(state.openPull(user, body)) };
    },
    "GET /pulls/:number": onPull((pull) => ({ json: pullOf(pull) })),
    "PATCH /pulls/:number": onPull((pull, { user, body }) => {
      Object.assign(pull, { title: body.title ?? pull.title, body: body.body ?? pull.body });
      if (body.state === "closed" && pull.state === "open") state.end(pull, user);
      return { json: pullOf(pull) };
    }),
    "PUT /pulls/:number/merge": onPull((pull, { user, body }) => {
      if (body.sha && body.sha !== pull.headCommit) return refused(409, "Head branch was modified.");
      if (state.lacksApproval(pull)) return refused(405, "At least 1 approving review is required.");
      if (state.protectionOf(pull.base)?.upToDate && state.isBehind(pull))
        return refused(405, "A required status check is expected.");
      if (pull.state !== "open" || !state.merge(user, pull)) return refused(405, "Pull Request is not mergeable");
      return { json: { sha: pull.mergeCommit, merged: true, message: "Merged" } };
    }),
    "GET /pulls/:number/reviews": onPull((pull, request) =>
      paged(
        pull.reviews.map((each) => reviewOf(pull, each)),
        request,
      ),
    ),
    "GET /pulls/:number/comments": onPull((pull, request) =>
      paged(
        pull.comments.filter(({ path }) => path).map((each) => commentOf(pull, each)),
        request,
      ),
    ),

    "GET /issues": (request) => {
      const { creator } = request.query;
      const found = [...state.issues, ...state.pulls].filter(({ author }) => !creator || author.login === creator);
      return paged(
        found
          .filter(hasState(request.query.state))
          .toSorted((one, other) => other.id - one.id)
          .map(issueOf),
        request,
      );
    },
    "POST /issues": ({ user, body }) => ({ status: 201, json: issueOf(state.openIssue(user, body)) }),
    "GET /issues/:number": onThread(["issue", "pull"], (thread) => ({
      json: { ...issueOf(thread), closed_by: userOf(thread.endedBy) },
    })),
    "GET /issues/:number/comments": onThread(["issue", "pull"], (thread, request) =>
      paged(
        thread.comments.filter(({ path }) => !path).map((each) => commentOf(thread, each)),
        request,
      ),
    ),
    "POST /issues/:number/comments": onThread(["issue", "pull"], (thread, { user, body }) => ({
      status: 201,
      json: commentOf(thread, state.comment(user, thread, body.body)),
    })),
    "POST /statuses/:commit": ({ user, commit, body: { target_url: url, ...status } }) => {
      if (status.description?.length > 140) return invalid("description is too long (maximum is 140 characters)");
      return { status: 201, json: { id: state.setStatus(user, commit, { ...status, url }).id } };
    },

    "GET /hooks": (request) => paged(state.hooks.map(hookOf), request),
    "POST /hooks": ({ body }) => {
      if (state.hooks.some(({ url }) => url === body.config.url))
        return invalid("Hook already exists on this repository");
      state.hooks.push({ ...state.stamp(), ...hookFrom(body) });
      return { status: 201, json: hookOf(state.hooks.at(-1)) };
    },
    "PATCH /hooks/:id": ({ id, body }) => ({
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

  const events = {
    push: ({ branch, commit, before }) => ["push", { ref: `refs/heads/${branch}`, before, after: commit }],
    label: ({ issue, label }) => ["issues", { action: "labeled", issue: issueOf(issue), label: { name: label } }],
    comment: ({ thread, comment }) =>
      comment.path
        ? [
            "pull_request_review_comment",
            { action: "created", pull_request: listedPull(thread), comment: commentOf(thread, comment) },
          ]
        : ["issue_comment", { action: "created", issue: issueOf(thread), comment: commentOf(thread, comment) }],
    review: ({ pull, review }) => [
      "pull_request_review",
      { action: "submitted", pull_request: listedPull(pull), review: reviewOf(pull, review) },
    ],
    end: ({ pull }) => ["pull_request", { action: "closed", number: pull.number, pull_request: pullOf(pull) }],
    status: ({ status: { id, commit, state: result, context, url } }) => [
      "status",
      { id, sha: commit, state: result, context, target_url: url ?? null, branches: [] },
    ],
    build: ({ commit, name, branch }) => {
      const { id } = state.stamp();
      const run = {
        id,
        conclusion: "failure",
        head_sha: commit,
        head_branch: branch,
        html_url: `${origin}/${repository}/actions/runs/${id}`,
      };
      return [
        "workflow_run",
        {
          action: "completed",
          workflow: { name },
          workflow_run: { ...run, head_repository: { full_name: repository } },
        },
      ];
    },
  };

  return {
    repository,
    protectedMessage: "GH013: Repository rule violations found. Changes must be made through a pull request.",
    review: state.review,
    rateLimit: (seconds) => ({
      status: 403,
      message: "API rate limit exceeded.",
      get headers() {
        const now = Math.floor(Date.now() / 1000);
        return {
          date: new Date(now * 1000).toUTCString(),
          "x-ratelimit-remaining": "0",
          "x-ratelimit-reset": String(now + seconds),
        };
      },
    }),

    answer(request) {
      const { user, method, path, body } = request;
      if (!user) return refused(401, "Bad credentials");
      if (path === "/api/v3/user") return { json: userOf(user) };
      const root = `/api/v3/repos/${repository}`;
      if (!path.startsWith(root) || (path.startsWith(`${root}/hooks`) && user.role !== "admin")) return NOT_FOUND;
      if (method !== "GET" && user.role === "read" && !path.includes("/issues"))
        return refused(403, "Resource not accessible by personal access token");
      if (body?.body?.length > MAX_BODY) return invalid(`body is too long (maximum is ${MAX_BODY} characters)`);
      if (body?.title?.length > 256) return invalid("title is too long (maximum is 256 characters)");
      return route(routes, request, path.slice(root.length)) ?? NOT_FOUND;
    },

    webhook(what, facts, hook) {
      const [event, payload] = events[what](facts);
      if (!hook.events.includes(event)) return undefined;
      const body = JSON.stringify({ ...payload, repository: { full_name: repository }, sender: userOf(facts.by) });
      const signature = `sha256=${createHmac("sha256", hook.secret).update(body).digest("hex")}`;
      const headers = { "x-github-event": event, "x-github-delivery": randomUUID(), "x-hub-signature-256": signature };
      return { body, headers: { ...headers, "content-type": "application/json" } };
    },
  };
}
