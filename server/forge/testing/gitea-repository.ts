import { until } from "@/e2e/support/site";

const PERMISSIONS = { maintainer: undefined, "belay-bot": "admin", reviewer: "write", visitor: "read" };

/** A private repository on a real Gitea, with what a person sees and does under the names that `startLocalForge` gives. */
export async function giteaRepository(gitea, files = { "README.md": "# Shop\n" }, name = "shop") {
  const root = `/repos/maintainer/${name}`;
  const { api } = gitea.maintainer;
  await api("POST", "/user/repos", { name, private: true, default_branch: "main" });
  const users = new Map([["maintainer", gitea.maintainer]]);
  for (const [login, permission] of Object.entries(PERMISSIONS).slice(1)) {
    users.set(login, await gitea.user(login));
    await api("PUT", `${root}/collaborators/${login}`, { permission });
  }
  const as = (login) => (method, path, body?) => users.get(login).api(method, root + path, body);
  const ask = as("maintainer");
  const url = `${gitea.url}/maintainer/${name}`;
  const plain = ({ number, title, body, state, user, labels }) => ({
    number,
    title,
    body,
    state,
    author: user.login,
    labels: labels.map((label) => label.name),
  });

  const forge = {
    kind: "gitea",
    host: gitea.host,
    url,
    connection: { kind: "gitea", url, token: users.get("belay-bot").token },
    tokenOf: (login) => users.get(login).token,
    ask,

    head: async (branch = "main") => (await ask("GET", `/git/refs/heads/${branch}`).catch(() => []))[0]?.object.sha,
    file: async (path, ref = "main") =>
      Buffer.from((await ask("GET", `/contents/${path}?ref=${ref}`)).content, "base64")
        .toString()
        .replace(/\n$/, ""),
    pulls: async () =>
      (await ask("GET", "/pulls?state=all&sort=oldest")).map((pull) => ({
        ...plain(pull),
        state: pull.merged ? "merged" : pull.state,
        head: pull.head.label,
        base: pull.base.ref,
        headCommit: pull.head.sha,
        mergeCommit: pull.merge_commit_sha ?? undefined,
      })),
    issues: async () =>
      (await ask("GET", "/issues?state=all&type=issues"))
        .map(plain)
        .toSorted((one, other) => one.number - other.number),
    comments: async ({ number }) =>
      (await ask("GET", `/issues/${number}/comments`)).map(({ user, body }) => ({ author: user.login, body })),
    statuses: async (commit) =>
      (await ask("GET", `/statuses/${commit}?sort=highestindex`)).map(
        ({ status, context, description, target_url }) => ({ state: status, context, description, url: target_url }),
      ),
    hooks: async () => (await ask("GET", "/hooks")).map(({ config }) => ({ url: config.url })),

    async commit(changes, branch = "main") {
      const from = branch === "main" || (await forge.head(branch)) ? branch : "main";
      const written = Object.entries(changes).map(([path, content]) => ({
        operation: "upload",
        path,
        content: Buffer.from(content).toString("base64"),
      }));
      return (await ask("POST", "/contents", { branch: from, new_branch: branch, files: written })).commit.sha;
    },
    openIssue: async (issue, by = "maintainer") => (await as(by)("POST", "/issues", issue)).number,
    async label(number, label, by = "maintainer") {
      const known = (await ask("GET", "/labels")).find((each) => each.name === label);
      const { id } = known ?? (await ask("POST", "/labels", { name: label, color: "#ededed" }));
      await as(by)("POST", `/issues/${number}/labels`, { labels: [id] });
    },
    comment: ({ number }, body, by = "reviewer") => as(by)("POST", `/issues/${number}/comments`, { body }),
    review: (number, { body, approves, remarks = [] }, by = "reviewer") =>
      as(by)("POST", `/pulls/${number}/reviews`, {
        event: approves ? "APPROVED" : "COMMENT",
        body,
        comments: remarks.map(({ line, ...remark }) => ({ ...remark, new_position: line })),
      }),
    merge: (number, by = "maintainer") =>
      until(
        () => as(by)("POST", `/pulls/${number}/merge`, { Do: "merge" }).then(() => true, whileChecking),
        "Gitea to merge",
      ),
    close: (number, by = "maintainer") => as(by)("PATCH", `/pulls/${number}`, { state: "closed" }),
    failBuild: (commit, context = "ci") => ask("POST", `/statuses/${commit}`, { state: "failure", context }),
    protect: (branch = "main", { approvals = 0 } = {}) =>
      ask("POST", "/branch_protections", { rule_name: branch, enable_push: false, required_approvals: approvals }),
    stop: async () => {},
  };
  await forge.commit(files);
  return forge;
}

function whileChecking(error) {
  if (!/try again later/i.test(error.message)) throw error;
}
