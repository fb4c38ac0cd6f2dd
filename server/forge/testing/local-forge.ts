import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { forgeState } from "./forge-state";
import { githubDialect } from "./github-dialect";
import { gitlabDialect } from "./gitlab-dialect";

const DIALECTS = { github: githubDialect, gitlab: gitlabDialect };

/**
 * A GitHub or a GitLab in small, in this process, with one private repository and real git over HTTP. Never run git
 * against it synchronously. Its users are maintainer, reviewer (who may write), visitor (who may not) and belay-bot,
 * whose token `connection` holds.
 */
export async function startLocalForge(kind = "github", files = { "README.md": "# Shop\n" }) {
  const server = createServer(async (request, response) => {
    const reply = await answer(request).catch((error) => ({ status: 500, json: { message: error.stack } }));
    if (reply.drop) return request.socket.destroy();
    const type = reply.bytes ? {} : { "content-type": "application/json" };
    response
      .writeHead(reply.status ?? 200, { ...type, ...reply.headers })
      .end(reply.bytes ?? JSON.stringify(reply.json));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const host = `127.0.0.1:${server.address().port}`;
  const [requests, faults, webhooks] = [[], [], []];
  let sending = Promise.resolve();

  const state = forgeState({ sharedNumbers: kind === "github", tell });
  const dialect = DIALECTS[kind](state, `http://${host}`);
  const url = `http://${host}/${dialect.repository}`;
  const maintainer = state.user("maintainer");

  function tell(what, facts) {
    for (const hook of state.hooks) {
      const webhook = dialect.webhook(what, facts, hook);
      if (webhook) void deliver({ url: hook.url, ...webhook });
    }
  }

  function deliver(webhook) {
    const { headers, body } = webhook;
    const sent = sending
      .then(() => fetch(webhook.url, { method: "POST", headers, body }))
      .then(
        async (response) => ({ ...webhook, status: response.status, answer: await response.text() }),
        () => ({ ...webhook, status: 0 }),
      );
    sending = sent.then((result) => webhooks.push(result));
    return sent;
  }

  async function answer(request) {
    const { pathname, searchParams } = new URL(request.url, url);
    const bytes = await buffer(request);
    const call = `${request.method} ${request.url}`;
    const isJson = request.headers["content-type"] === "application/json";
    const seen = {
      call,
      method: request.method,
      path: pathname,
      query: Object.fromEntries(searchParams),
      body: isJson ? JSON.parse(bytes) : undefined,
    };
    requests.push(seen);
    const fault = faults.find(({ match, times }) => times > 0 && match.test(call));
    if (fault) fault.times--;
    await fault?.before?.();
    if (fault?.status) return { json: { message: fault.message ?? "Try again later." }, ...fault };

    // As GitLab does.
    if (pathname === `/${dialect.repository}/info/refs`) {
      return { status: 301, headers: { location: `${url}.git/info/refs?${searchParams}` } };
    }
    const [scheme, proof = ""] = (request.headers.authorization ?? "").split(" ");
    const token = scheme === "Basic" ? atob(proof).split(":")[1] : proof;
    const user = state.users.find((each) => each.token === token);
    const gitPath = new RegExp(`^/${dialect.repository}\\.git/(info/refs|git-\\w+-pack)$`).exec(pathname)?.[1];
    const reply = await (gitPath
      ? answerGit(request, user, gitPath, searchParams, bytes)
      : dialect.answer({ ...seen, user }));
    seen.reply = reply;
    return fault?.drop ? { drop: true } : reply;
  }

  async function answerGit(request, user, path, query, bytes) {
    if (!user) return { status: 401, headers: { "www-authenticate": 'Basic realm="forge"' }, json: {} };
    if (user.role === "read" && request.url.includes("receive-pack")) return { status: 403, json: {} };
    const reply = await state.hosted.answerGit(request, path, query.toString(), bytes);
    if (path === "git-receive-pack") state.noticePushes(user);
    return reply;
  }

  const pullAt = (number) => state.thread({ kind: "pull", number });
  const plain = ({ author, ...rest }) => ({ ...rest, author: author.login });
  const forge = {
    kind,
    host,
    url,
    /** The input of `forges.add`. */
    connection: { kind, url, token: state.user("belay-bot").token },
    tokenOf: (login) => state.user(login).token,
    /** Every request so far, as `{ call: "POST /path?query", body }`, and every webhook that was sent, with its `status`. */
    requests,
    webhooks,
    redeliver: deliver,
    /** Resolves once every webhook so far has been answered. */
    settled: () => sending,

    /**
     * The next `times` requests whose `call` matches get `{ status, headers, message }`. With `drop: true` they are carried
     * out and get no answer. `before` runs first, to stage a race.
     */
    fail(match, fault) {
      faults.push({ match, times: 1, ...fault });
    },
    /** The next request that matches meets this forge's documented rate limit. */
    limit: (match, seconds) => forge.fail(match, dialect.rateLimit(seconds)),

    // What a person sees.
    git: (...args) => state.hosted.git(args),
    head: (branch = "main") => state.branches.get(branch),
    file: (path, ref = "main") => state.hosted.git(["show", `${ref}:${path}`]),
    pulls: () => state.pulls.map(plain),
    issues: () => state.issues.map(plain),
    comments: (thread) => state.thread(thread).comments.map(plain),
    statuses: (commit) => state.statuses.filter((status) => status.commit === commit),
    hooks: () => state.hooks,

    // What a person does.
    commit(changes, branch = "main") {
      const commit = state.hosted.commitOn(
        forge.head(branch) ?? forge.head(),
        changes,
        `Change ${Object.keys(changes)[0]}`,
      );
      state.hosted.setBranch(branch, commit);
      state.noticePushes(maintainer);
      return commit;
    },
    openIssue: (issue, by = "maintainer") => state.openIssue(state.user(by), issue).number,
    label: (number, label, by = "maintainer") =>
      state.label(state.user(by), state.thread({ kind: "issue", number }), label),
    comment: (thread, body, by = "reviewer") => void state.comment(state.user(by), state.thread(thread), body),
    /** `remarks` are `{ path, line, body }`. */
    review(number, { remarks = [], ...review }, by = "reviewer") {
      for (const { body, ...place } of remarks) state.comment(state.user(by), pullAt(number), body, place);
      dialect.review(state.user(by), pullAt(number), review);
    },
    merge: (number, by = "maintainer") => state.merge(state.user(by), pullAt(number)),
    close: (number, by = "maintainer") => state.end(pullAt(number), state.user(by)),
    failBuild: (commit, name = "ci", branch = "main") => tell("build", { by: maintainer, commit, name, branch }),
    /** Refuses pushes to the branch. With `upToDate`, the forge merges only what holds the whole branch. */
    protect(branch = "main", { upToDate = true, approvals = 0 } = {}) {
      state.protection = { branch, upToDate, approvals };
      state.hosted.refusePushesTo(branch, dialect.protectedMessage);
    },

    async stop() {
      server.close().closeAllConnections();
      state.hosted.remove();
    },
  };
  forge.commit(files);
  return forge;
}
