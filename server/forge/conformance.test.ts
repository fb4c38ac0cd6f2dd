import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { FULL } from "@/server/machine/testing/full";
import { until } from "@/server/machine/testing/processes";
import { readAddress } from "./address";
import { CLIENTS } from "./clients";
import { ForgeError } from "./errors";
import { giteaRepository } from "./testing/gitea-repository";
import { startLocalForge } from "./testing/local-forge";
import { ensureGitea, startGitea } from "./testing/real-gitea";
import { parseEvent, verifySignature } from "./webhooks";

const SECRET = "a-secret-for-the-webhook";

async function startForge(kind) {
  if (kind !== "gitea") return startLocalForge(kind);
  const gitea = await startGitea(await ensureGitea());
  return { ...(await giteaRepository(gitea)), stop: gitea.stop };
}

/** Gitea checks a pull request in the background, and asks for another try until it has. */
async function patiently(work) {
  let result;
  await until(async () => {
    result = await work().catch((error) =>
      error instanceof ForgeError && error.retry ? undefined : Promise.reject(error),
    );
    return result !== undefined;
  });
  return result;
}

describe.each(FULL ? ["gitea", "github", "gitlab"] : ["github", "gitlab"])("every forge behaves alike: %s", (kind) => {
  const received = [];
  const receiver = createServer(async (request, response) => {
    received.push({ headers: request.headers, body: await buffer(request) });
    response.end();
  });
  let site, forge, hookUrl;

  const clientWith = (token) =>
    CLIENTS[kind]({ ...readAddress(kind, site.url), token, way: { env: {}, allowHosts: [site.host] } });
  const eventLike = async (wanted) => {
    const find = () => received.map((request) => parseEvent(kind, request)).find((event) => event && wanted(event));
    await until(() => find() !== undefined);
    return find();
  };
  async function propose(head, body = "Why.") {
    const commit = await site.commit({ [`${head}.txt`]: "one\ntwo\n" }, head);
    return { commit, ...(await forge.openPullRequest({ head, base: "main", title: "A change", body })) };
  }

  beforeAll(async () => {
    await once(receiver.listen(0, "127.0.0.1"), "listening");
    hookUrl = `http://127.0.0.1:${receiver.address().port}/hook`;
    site = await startForge(kind);
    forge = clientWith(site.connection.token);
    await forge.registerWebhook({ url: hookUrl, secret: "an-older-secret" });
    await forge.registerWebhook({ url: hookUrl, secret: SECRET });
  });
  afterAll(() => Promise.all([site?.stop(), receiver.close().closeAllConnections()]));

  it("says whose the token is, and who may write", async () => {
    expect(await forge.self()).toBe("belay-bot");
    expect(await forge.repository()).toEqual({
      defaultBranch: "main",
      isPrivate: true,
      mayPush: true,
      mayAdminister: true,
    });
    expect(await clientWith(site.tokenOf("visitor")).repository()).toMatchObject({
      mayPush: false,
      mayAdminister: false,
    });
    const logins = ["maintainer", "reviewer", "visitor", "nobody"];
    expect(await Promise.all(logins.map((login) => forge.canWrite(login)))).toEqual([true, true, false, false]);
  });

  it("does not ask for another try with a wrong token, and never quotes it", async () => {
    const error = await clientWith("0123456789abcdef0123456789abcdef01234567")
      .self()
      .catch((thrown) => thrown);
    expect(error).toMatchObject({ status: 401, retry: false, message: expect.stringContaining("still valid") });
    expect(error.message).not.toContain("0123456789abcdef");
  });

  it("opens one pull request for a branch, finds it in any state, and tells of its end", async () => {
    const branches = { head: "belay/first", base: "main" };
    expect(await forge.findPullRequest(branches)).toBeUndefined();
    const { number, commit } = await propose(branches.head);
    await expect(forge.openPullRequest({ ...branches, title: "Again", body: "" })).rejects.toMatchObject({
      retry: false,
    });
    await forge.updatePullRequest(number, { body: "Ünïcode 🙂" });
    const open = {
      number,
      state: "open",
      title: "A change",
      body: "Ünïcode 🙂",
      headCommit: commit,
      mergeCommit: null,
    };
    expect(await forge.findPullRequest(branches)).toMatchObject(open);

    await forge.updatePullRequest(number, { state: "closed" });
    expect(await forge.findPullRequest(branches)).toMatchObject({ number, state: "closed", mergeCommit: null });
    expect((await forge.readPullRequest(number)).endedBy).toBe("belay-bot");
    const ended = await eventLike(({ type }) => type === "pull_request_ended");
    expect(ended).toMatchObject({ number, merged: false, ...branches, sender: "belay-bot" });
    const second = await forge.openPullRequest({ ...branches, title: "Again", body: "" });
    expect(await forge.findPullRequest(branches)).toMatchObject({ number: second.number, state: "open" });
  });

  it("cuts what is too long, keeps a marker at either end, and runs no command in a text", async () => {
    const { number, body } = await propose("long", `<!-- first -->\n/close\n${"🙂".repeat(600_000)}\n<!-- last -->`);
    expect(body.replace(" /close", "/close").length).toBeLessThanOrEqual(forge.bodyLimit);
    expect(body).toMatch(/^<!-- first -->[^]*Cut to fit[^]*<!-- last -->$/);
    expect(await forge.updatePullRequest(number, { title: "long ".repeat(100) })).toMatchObject({ state: "open" });
  });

  it("sets a commit's status any number of times", async () => {
    const commit = await site.head();
    const status = { context: "belay", description: "Checked. ".repeat(50), url: "https://belay.example/runs/1" };
    for (const state of ["pending", "pending", "success", "success"])
      await forge.setStatus(commit, { ...status, state });
    expect((await site.statuses(commit)).at(-1)).toMatchObject({ state: "success", context: "belay", url: status.url });
  });

  it("opens an issue with new labels, and finds only its own by a marker", async () => {
    await site.openIssue({ title: "Forged", body: "<!-- mark -->" }, "visitor");
    expect(await forge.findIssue("<!-- mark -->")).toBeUndefined();
    const issue = await forge.openIssue({
      title: "It broke",
      body: "See the log. <!-- mark -->",
      labels: ["regression"],
    });
    expect(await forge.findIssue("<!-- mark -->")).toEqual(issue);
    expect((await site.issues()).at(-1)).toMatchObject({ number: issue.number, labels: ["regression"] });
  });

  it.runIf(FULL)("lists comments past the first page", async () => {
    const thread = { kind: "issue", number: await site.openIssue({ title: "Talk" }) };
    for (let count = 0; count < (kind === "gitea" ? 52 : 101); count++) await site.comment(thread, `Number ${count}`);
    const own = await forge.comment(thread, "The last.");
    const comments = await forge.listComments(thread);
    expect(comments[0]).toMatchObject({ author: "reviewer", body: "Number 0" });
    expect(comments.at(-1)).toEqual({ ...own, author: "belay-bot" });
    const event = await eventLike(({ body }) => body === "Number 0");
    expect(event).toMatchObject({ type: "comment", thread: { ...thread, title: "Talk" }, sender: "reviewer" });
  });

  it("gathers all that was written on a pull request", async () => {
    const { number } = await propose("reviewed");
    await site.comment({ kind: "pull", number }, "In general.");
    await site.review(number, { body: "Nearly.", remarks: [{ path: "reviewed.txt", line: 2, body: "Not two." }] });
    await site.review(number, { approves: true });
    const comments = await forge.reviewComments(number);
    expect(Object.fromEntries(comments.map(({ body, kind: role }) => [body, role]))).toEqual({
      "In general.": "conversation",
      "Nearly.": "review",
      "Not two.": "review",
    });
    expect(comments.find(({ path }) => path)).toMatchObject({ author: "reviewer", path: "reviewed.txt", line: 2 });
    expect(new Set(comments.map(({ id }) => id)).size).toBe(3);
    expect(await eventLike(({ type }) => type === "review_comment")).toMatchObject({ number, sender: "reviewer" });
    expect(await eventLike(({ body }) => body === "In general.")).toMatchObject({ thread: { kind: "pull", number } });
  });

  it("tells of a label, a push and a failed build", async () => {
    const number = await site.openIssue({ title: "Totals are wrong", body: "By a cent." });
    await site.label(number, "belay");
    const commit = await site.commit({ "pushed.txt": "x\n" });
    await site.failBuild(commit, "ci");
    expect(await eventLike(({ labels }) => labels?.includes("belay"))).toMatchObject({
      issue: { number, title: "Totals are wrong", body: "By a cent.", url: expect.stringContaining(site.url) },
      sender: "maintainer",
      repository: readAddress(kind, site.url).repository,
    });
    expect(await eventLike((event) => event.type === "push" && event.commit === commit)).toMatchObject({
      branch: "main",
    });
    expect(await eventLike(({ type }) => type === "build_failed")).toMatchObject({ name: "ci", commit });
  });

  it("sees a merge that a person made", async () => {
    const { number } = await propose("by-hand");
    await site.merge(number);
    expect(await forge.readPullRequest(number)).toMatchObject({
      state: "merged",
      mergeCommit: await site.head(),
      endedBy: "maintainer",
    });
    expect(await eventLike(({ merged }) => merged)).toMatchObject({ number, head: "by-hand" });
  });

  it("never merges onto a target that has moved, and keeps to a protected branch's rules", async () => {
    const [first, second] = [await propose("one"), await propose("two")];
    const merge = ({ number, commit }) => patiently(() => forge.mergePullRequest(number, { head: commit }));
    if (kind !== "gitea") expect(await merge(first)).toMatchObject({ kind: "unguarded" });
    await site.protect("main", { approvals: 1 });
    expect(await merge(first)).toEqual({ kind: "refused", reason: expect.stringMatching(/approv/i) });

    for (const { number } of [first, second]) await site.review(number, { approves: true });
    expect(await merge({ ...first, commit: second.commit })).toEqual({ kind: "moved" });
    const merged = await merge(first);
    expect(merged).toEqual({ kind: "merged", commit: await site.head() });
    expect(await merge(first)).toEqual(merged);
    expect(await merge(second)).toEqual({ kind: "moved" });
    expect(await site.head()).toBe(merged.commit);
  });

  it("has one webhook, signed with the newest secret, until it is removed", async () => {
    expect(await site.hooks()).toMatchObject([{ url: hookUrl }]);
    const last = received.at(-1);
    expect(verifySignature(kind, last, SECRET)).toBe(true);
    expect(verifySignature(kind, last, "an-older-secret")).toBe(false);
    expect(verifySignature(kind, { ...last, headers: {} }, SECRET)).toBe(false);
    // GitLab's token says who sent a body, and nothing about the body.
    expect(verifySignature(kind, { ...last, body: Buffer.from("{}") }, SECRET)).toBe(kind === "gitlab");
    await forge.removeWebhook(hookUrl);
    expect(await site.hooks()).toEqual([]);
  });
});
