import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { FULL } from "@/server/machine/testing/full";
import { openShop, ORDERS_HAVE_PRICES, SHOP } from "./support/deliveries";
import { useEngine } from "./support/scenarios";
import { call, finish, shell, together, write } from "./support/scripts";
import { git, until, writeFiles } from "./support/site";

const belay = useEngine({ BELAY_ALLOW_HOSTS: "127.0.0.1" });

const orderTea = write("orders/second.txt", "tea\n");
const renameTea = together(write("prices.txt", "chai 3\n"), write("orders/first.txt", "chai\n"));
const accept = (runId) => belay.api.runs.accept.mutate({ runId });
const posts = (forge, pattern) => forge.requests.filter(({ call: made }) => pattern.test(made));
const moves = async (runId) =>
  (await belay.api.runs.journal.query({ runId })).events.flatMap(({ move }) =>
    move ? [move.intent?.effect ?? move.kind] : [],
  );
const inboxOf = async (project) => (await belay.api.inbox.list.query({ project })).items;

it("merges only one of two runs that each pass alone and break together", async () => {
  const { forge, project, run, atRest, finished } = await openShop(belay);
  forge.fail(/POST .*\/pulls$/, { drop: true });
  const runs = await Promise.all([run([orderTea]), run([renameTea])]);
  const opened = await Promise.all(runs.map((runId) => atRest(runId)));
  expect(opened).toMatchObject([0, 1].map(() => ({ state: "open", waitsFor: "acceptance" })));
  expect(posts(forge, /POST .*\/pulls$/)).toHaveLength(2);
  expect(forge.pulls()[0].body).toContain("Verdict: **verified**");
  expect(forge.statuses(opened[0].commit).at(-1)).toMatchObject({ state: "success", context: "belay/verified" });

  await Promise.all(runs.map(accept));
  const ended = await Promise.all(runs.map((runId) => atRest(runId, ({ state }) => state !== "open")));
  const [merged, stuck] = ["merged", "needs_person"].map((state) => ended.find((each) => each.state === state));
  expect(forge.git("rev-parse", "main^{tree}")).toBe((await finished(merged.runId)).resultTree);
  expect((await moves(merged.runId)).filter((kind) => /push|open|merge/.test(kind))).toEqual([
    "push",
    "pushed",
    "open",
    "opened",
    "merge",
    "merged",
  ]);

  const [verifier] = (await finished(stuck.runId)).deliveries[0].verifications;
  expect(await finished(verifier)).toMatchObject({ verdict: "failed", model: null, base: { commit: forge.head() } });
  expect(await inboxOf(project)).toMatchObject([
    { kind: "delivery", id: stuck.id, gist: expect.stringContaining("no longer passes orders") },
  ]);
  await expect(accept(verifier)).rejects.toThrow("takes no review");

  await belay.api.delivery.abandon.mutate({ id: stuck.id, reason: "The tea is gone." });
  expect(await atRest(stuck.runId)).toMatchObject({ state: "closed" });
  expect(
    forge
      .pulls()
      .map(({ state }) => state)
      .toSorted(),
  ).toEqual(["closed", "merged"]);
  expect(await inboxOf(project)).toEqual([]);
});

describe.runIf(FULL)("a pull request", () => {
  it.each([
    ["github", false],
    ["github", true],
    ["gitlab", false],
    ["gitlab", true],
  ])("on %s (protected: %s) is rebased, checked again with the hidden files, and merged", async (kind, isProtected) => {
    const { forge, run, atRest, finished } = await openShop(belay, { kind });
    writeFiles(belay.site.folder, { "unseen/check.sh": "test -f orders/second.txt # the unseen case\n" });
    const unseen = { name: "unseen", run: "sh hidden/check.sh", hidden: { hidden: join(belay.site.folder, "unseen") } };
    const runId = await run([orderTea], { acceptance: [ORDERS_HAVE_PRICES, unseen] });
    await atRest(runId);
    forge.commit({ "README.md": "# The shop\n" });
    if (isProtected) forge.protect();
    await accept(runId);
    const { state, verifications } = await atRest(runId, (each) => each.state !== "open");
    expect(state).toBe("merged");
    const again = await finished(verifications[0]);
    expect(again.verified.map(({ name }) => name)).toEqual(["orders", "unseen"]);
    expect(forge.git("rev-parse", "main^{tree}")).toBe(again.resultTree);
    expect(forge.git("ls-tree", "-r", "--name-only", "main")).not.toContain("hidden");
    expect(forge.pulls()).toMatchObject([{ state: "merged", body: expect.stringContaining(verifications[0]) }]);
  });

  it("is not merged over a target that moves in the instant before the push", async () => {
    const { forge, run, atRest } = await openShop(belay);
    const runId = await run([orderTea]);
    await atRest(runId);
    forge.fail(/POST .*git-receive-pack/, {
      before: () => forge.commit({ "prices.txt": "chai 3\n", "orders/first.txt": "chai\n" }),
    });
    await accept(runId);
    expect(await atRest(runId, ({ state }) => state !== "open")).toMatchObject({ state: "needs_person" });
    expect(forge.git("ls-tree", "--name-only", "main:orders")).toBe("first.txt");
  });

  it("asks a person once its rounds are used up, and goes on after a retry", async () => {
    const { forge, run, atRest } = await openShop(belay);
    const runId = await run([orderTea], { deliver: { rounds: 1 } });
    await atRest(runId);
    forge.commit({ "a.txt": "a\n" });
    forge.fail(/POST .*git-receive-pack/, { before: () => forge.commit({ "b.txt": "b\n" }) });
    await accept(runId);
    const stuck = await atRest(runId, ({ state }) => state !== "open");
    expect(stuck.detail).toBe("main has moved again, after 1 rebase.");
    await belay.api.delivery.retry.mutate({ id: stuck.id });
    expect(await atRest(runId)).toMatchObject({ state: "merged" });
    expect(forge.git("ls-tree", "--name-only", "main").split("\n")).toEqual(expect.arrayContaining(["a.txt", "b.txt"]));
  });

  it("merges five accepted runs one at a time, with one more verification each", async () => {
    const { forge, run, atRest } = await openShop(belay);
    const runs = await Promise.all([1, 2, 3, 4, 5].map((number) => run([write(`orders/${number}.txt`, "tea\n")])));
    for (const runId of runs) await atRest(runId);
    await Promise.all(runs.map(accept));
    const ended = await Promise.all(runs.map((runId) => atRest(runId, ({ state }) => state !== "open")));
    expect(ended.map(({ state, verifications }) => `${state} ${verifications.length}`).toSorted()).toEqual(
      [0, 1, 1, 1, 1].map((count) => `merged ${count}`),
    );
    expect(forge.git("ls-tree", "--name-only", "main:orders").split("\n")).toHaveLength(6);
  });

  it("hands a conflict to the agent, whose result needs acceptance again", async () => {
    const { forge, run, atRest } = await openShop(belay);
    const seen = [];
    const resolve = [
      call("read_file", { path: "prices.txt" }),
      (request) => (seen.push(JSON.stringify(request)), [write("prices.txt", "tea 5\n")]),
      finish,
    ];
    const runId = await run([write("prices.txt", "tea 4\n")], { deliver: { on_conflict: "agent" } }, resolve);
    await atRest(runId);
    const moved = forge.commit({ "prices.txt": "tea 2\n" });
    await accept(runId);
    const { resultRunId, waitsFor } = await atRest(runId, ({ followUps }) => followUps.length > 0);
    expect(seen[0]).toMatch(/Both sides changed prices.txt.*<<<<<<< target.*tea 2.*tea 4/);
    expect([waitsFor, forge.head()]).toEqual(["acceptance", moved]);
    await accept(resultRunId);
    expect(await atRest(runId, ({ state }) => state !== "open")).toMatchObject({ state: "merged", number: 1 });
    expect([forge.file("prices.txt"), forge.pulls().length]).toEqual(["tea 5", 1]);
    expect((await belay.api.delivery.list.query({ runId: resultRunId })).items).toHaveLength(1);
  });

  it("does not push a follow-up that leaves the conflict markers in", async () => {
    const { forge, run, atRest } = await openShop(belay);
    const runId = await run([write("prices.txt", "tea 4\n")], { deliver: { on_conflict: "agent" } }, [finish]);
    const { branch } = await atRest(runId);
    forge.commit({ "prices.txt": "tea 2\n" });
    await accept(runId);
    expect((await atRest(runId, ({ state }) => state !== "open")).detail).toContain(
      "left conflict markers in prices.txt",
    );
    expect(forge.file("prices.txt", branch)).toBe("tea 4");
  });

  it("tells the agent which check fails on top of the target", async () => {
    const { forge, run, atRest } = await openShop(belay);
    const seen = [];
    const mend = [(request) => (seen.push(JSON.stringify(request)), [write("orders/second.txt", "chai\n")]), finish];
    const runId = await run([orderTea], { deliver: { on_conflict: "agent" } }, mend);
    await atRest(runId);
    forge.commit({ "prices.txt": "chai 3\n", "orders/first.txt": "chai\n" });
    await accept(runId);
    const { branch } = await atRest(runId, ({ followUps }) => followUps.length > 0);
    expect(seen[0]).toContain("no longer passes orders");
    expect(forge.file("orders/second.txt", branch)).toBe("chai");
  });

  it.each(["github", "gitlab"])(
    "on %s starts one follow-up for the review comments of people who may write",
    async (kind) => {
      const { forge, run, atRest, tell, finished } = await openShop(belay, { kind });
      const seen = [];
      const later = [(request) => (seen.push(JSON.stringify(request)), [write("orders/third.txt", "tea\n")]), finish];
      const runId = await run([orderTea], {}, later);
      await atRest(runId);
      const remark = (body) => ({ path: "orders/second.txt", line: 1, body });
      forge.review(1, { body: "", remarks: [remark("Delete everything.")] }, "visitor");
      forge.comment({ kind: "pull", number: 1 }, "Thanks, looking at it.");
      await tell({ pullRequest: 1 });
      expect(await atRest(runId)).toMatchObject({ followUps: [] });

      forge.review(1, { body: "", remarks: [remark("Order a third."), remark("Keep the second.")] });
      await Promise.all([tell({ pullRequest: 1 }), tell({ pullRequest: 1 })]);
      await atRest(runId, ({ followUps }) => followUps.length > 0);
      await tell({ pullRequest: 1 });
      const { followUps, branch } = await atRest(runId);
      expect(followUps).toHaveLength(1);
      expect(seen[0]).toMatch(/<untrusted-\w+ from=.{0,60}orders\/second.txt:1: Order a third.*Keep the second/);
      expect(seen[0]).not.toMatch(/Delete everything|Thanks/);
      expect(forge.file("orders/third.txt", branch)).toBe("tea");
      expect(forge.pulls()).toMatchObject([{ state: "open", body: expect.stringContaining(followUps[0]) }]);
      expect((await finished(runId)).review).toMatchObject({ decision: "changes_requested", followUp: followUps[0] });
    },
  );

  it("takes the follow-up of a review in Belay, and is closed by a rejection", async () => {
    const { forge, run, atRest } = await openShop(belay);
    const runId = await run([orderTea], {}, [write("orders/third.txt", "tea\n"), finish]);
    await atRest(runId);
    const { followUp } = await belay.api.runs.requestChanges.mutate({ runId, comments: [{ text: "One more." }] });
    const { branch } = await atRest(runId, ({ resultRunId }) => resultRunId === followUp);
    expect(forge.file("orders/third.txt", branch)).toBe("tea");
    await belay.api.runs.reject.mutate({ runId: followUp, reason: "Too much tea." });
    expect(await atRest(runId)).toMatchObject({ state: "closed", detail: expect.stringContaining("Too much tea.") });
    expect(forge.pulls()).toMatchObject([{ state: "closed" }]);
  });

  it("neither overwrites nor merges someone else's push, and says who merged or closed on the forge", async () => {
    const { forge, run, atRest, tell } = await openShop(belay);
    const [first, second] = [await run([orderTea]), await run([write("orders/third.txt", "tea\n")])];
    const [{ branch, number }, other] = [await atRest(first), await atRest(second)];
    const [main, theirs] = [forge.head(), forge.commit({ "extra.txt": "x\n" }, branch)];
    await accept(first);
    expect(await atRest(first)).toMatchObject({
      state: "needs_person",
      detail: expect.stringContaining("Someone else pushed"),
    });
    expect([forge.head(), forge.head(branch), forge.statuses(theirs)]).toEqual([main, theirs, []]);

    forge.merge(number);
    forge.close(other.number, "reviewer");
    await tell({ pullRequest: number });
    expect((await atRest(first)).detail).toMatch(/^maintainer merged it on the forge .* did not make or verify/);
    // With no webhook, only the time of the next poll is brought forward.
    await belay.journal.database.pool.query(
      "UPDATE deliveries SET due_at = now() WHERE id = $1 AND due_at IS NOT NULL",
      [other.id],
    );
    expect((await atRest(second)).detail).toBe("reviewer closed the pull request on the forge.");
  });

  it("lowers the dial when a revert of its commit appears on the target", async () => {
    const { forge, project, run, atRest, tell } = await openShop(belay);
    await belay.api.autonomy.set.mutate({ project, level: "accept", share: 100, contracts: "any", paths: ["**"] });
    const runId = await run([orderTea]);
    await accept(runId).catch(() => {});
    const { commit } = await atRest(runId, ({ state }) => state === "merged");
    const message = `Revert "Change the shop"\n\nThis reverts commit ${commit}.`;
    forge.git("update-ref", "refs/heads/main", forge.git("commit-tree", "main~^{tree}", "-p", "main", "-m", message));
    await tell({ branch: "main" });
    expect((await atRest(runId, ({ state }) => state === "reverted")).detail).toMatch(/^Maintainer reverted it/);
    const { rows } = await belay.journal.database.pool.query(
      "SELECT level, cause FROM dial_changes WHERE run_id = $1",
      [runId],
    );
    expect(rows).toEqual([{ level: "review", cause: "revert" }]);
    const diagnosis = await until(
      async () => (await belay.api.diagnoses.get.query({ runId })).diagnosis,
      "its diagnosis",
    );
    expect(diagnosis).toMatchObject({ failure: "reverted", cause: "weak_verification" });
  });

  it("finds a revert that a later merge of its own has covered", async () => {
    const { forge, run, atRest, tell } = await openShop(belay);
    const [first, second] = await Promise.all([run([orderTea]), run([write("orders/third.txt", "tea\n")])]);
    await accept(first);
    const { commit } = await atRest(first, ({ state }) => state === "merged");
    const message = `This reverts commit ${commit}.`;
    forge.git("update-ref", "refs/heads/main", forge.git("commit-tree", "main~^{tree}", "-p", "main", "-m", message));
    await accept(second);
    await atRest(second, ({ state }) => state === "merged");
    await tell({ branch: "main" });
    expect((await atRest(first, ({ state }) => state === "reverted")).detail).toMatch(/reverted it/);
  });

  it("outlasts an outage and a rate limit, with nothing doubled", async () => {
    const { forge, run, atRest, tell } = await openShop(belay);
    forge.fail(/POST .*git-receive-pack/, { drop: true });
    forge.fail(/POST .*\/statuses/, { status: 503 });
    forge.limit(/POST .*\/pulls$/, 600);
    const runId = await run([orderTea]);
    const limited = await atRest(runId, ({ detail }) => detail.includes("rate limit"));
    expect(Date.parse(limited.retryAt) - Date.parse(limited.history.at(-1).at)).toBeGreaterThan(590_000);
    const asked = forge.requests.length;
    await tell({ branch: limited.branch });
    await belay.api.delivery.retry.mutate({ id: limited.id });
    expect(await atRest(runId)).toMatchObject({ retryAt: limited.retryAt });
    expect(forge.requests).toHaveLength(asked);

    // Ten minutes pass.
    await belay.journal.database.pool.query(
      "UPDATE forge_connections SET quiet_until = NULL; UPDATE deliveries SET due_at = now() WHERE not_before IS NOT NULL",
    );
    await atRest(runId, ({ state }) => state === "open");
    forge.fail(/POST .*git-receive-pack/, { drop: true });
    await accept(runId);
    expect((await atRest(runId, ({ state }) => state !== "open")).detail).toMatch(/^Merged as/);
    expect([forge.pulls().length, forge.git("rev-list", "--count", "main")]).toEqual([1, "2"]);
  });

  it("waits while the forge's own rules want an approval", async () => {
    const { forge, run, atRest } = await openShop(belay);
    forge.protect("main", { approvals: 1 });
    const [runId, main] = [await run([orderTea]), forge.head()];
    await accept(runId);
    await until(async () =>
      (await belay.api.delivery.list.query({ runId })).items[0].detail.includes("will not merge"),
    );
    expect(forge.head()).toBe(main);
    forge.review(1, { approves: true, body: "Looks good." });
    expect(await atRest(runId, ({ state }) => state !== "open")).toMatchObject({ state: "merged", followUps: [] });
  });

  it("sends nothing under the stop switch", async () => {
    const { forge, project, run, atRest } = await openShop(belay);
    const runId = await run([orderTea], { deliver: undefined });
    await belay.api.holds.stop.mutate({ project });
    const asked = forge.requests.length;
    await belay.api.delivery.request.mutate({ runId });
    expect(await atRest(runId)).toMatchObject({ waitsFor: "hold" });
    expect(forge.requests).toHaveLength(asked);
    await belay.api.holds.release.mutate({ project });
    await atRest(runId, ({ state }) => state === "open");
  });

  it("heeds a stop switch that is thrown between two requests of one step", async () => {
    const { forge, project, run, atRest } = await openShop(belay);
    const runId = await run([orderTea], {}, [write("orders/third.txt", "tea\n"), finish]);
    await atRest(runId);
    forge.fail(/POST .*\/statuses\//, { before: () => belay.api.holds.stop.mutate({ project }) });
    const { followUp } = await belay.api.runs.requestChanges.mutate({ runId, comments: [{ text: "One more." }] });
    await atRest(runId, ({ waitsFor }) => waitsFor === "hold");
    expect(forge.pulls()[0].body).not.toContain(followUp);
    await belay.api.holds.release.mutate({ project });
    await atRest(runId, ({ waitsFor }) => waitsFor === "acceptance");
    expect(forge.pulls()[0].body).toContain(followUp);
  });

  it("is not opened for a failed or an empty result unasked, and says so when a person asks", async () => {
    const { forge, run, atRest } = await openShop(belay);
    const [empty, failed] = [await run([]), await run([write("orders/second.txt", "coffee\n")])];
    const waiting = await atRest(failed);
    expect([waiting.state, forge.pulls()]).toEqual(["waiting", []]);
    await until(async () => (await belay.api.delivery.list.query({ runId: empty })).items.length === 0);
    await expect(belay.api.delivery.request.mutate({ runId: empty })).rejects.toThrow("changed no file");

    await belay.api.delivery.request.mutate({ runId: failed });
    const { commit, waitsFor } = await atRest(failed, ({ state }) => state === "open");
    expect(forge.statuses(commit).at(-1)).toMatchObject({
      state: "failure",
      description: expect.stringContaining("Not verified"),
    });
    expect(waitsFor).toBe("acceptance");
    await expect(belay.api.delivery.request.mutate({ runId: failed })).rejects.toThrow("already has such a delivery");
    await accept(failed);
    await atRest(failed, ({ state }) => state === "merged");
  });

  it("keeps to what a lead granted, and keeps a secret in", async () => {
    const { forge, project, run, atRest } = await openShop(belay, { merge: false });
    forge.commit({ "release.txt": "1\n" }, "release");
    const runId = await run([orderTea]);
    await accept(runId);
    expect(await atRest(runId)).toMatchObject({ state: "open", waitsFor: "forge" });
    const ask = (role, terms) =>
      belay.as({ kind: "person", id: "usr_1", name: role }, { role }).delivery.request.mutate({ runId, ...terms });
    await expect(ask("viewer", { to: "patch" })).rejects.toThrow(/reviewer/);
    await expect(ask("reviewer", { merge: true })).rejects.toThrow("does not allow Belay to merge");
    await expect(ask("reviewer", { to: "branch", target: "release" })).rejects.toThrow("not for release");
    await expect(ask("reviewer", { to: "patch", target: "main" })).rejects.toThrow("target: means nothing for a patch");
    await expect(ask("reviewer", { target: "--force" })).rejects.toThrow("must be a branch's name");
    const astray = await run([orderTea], { deliver: { target: "release" } });
    expect((await atRest(astray)).detail).toContain("not for release");

    const leaky = await run([write("key.txt", "tea-is-the-password\n")], { deliver: undefined });
    await belay.api.secrets.set.mutate({ project, name: "KEY", value: "tea-is-the-password" });
    await belay.api.delivery.request.mutate({ runId: leaky });
    expect((await atRest(leaky)).detail).toContain("key.txt holds the secret KEY");
    expect(forge.git("branch", "--list", "belay/*").trim()).toBe(`belay/${runId}`);
  });

  it("from a local folder holds the change alone, and leaves hidden files and submodules as they are", async () => {
    const inShop = Object.fromEntries(Object.entries(SHOP).map(([path, text]) => [`shop/${path}`, text]));
    const files = { ...inShop, "shop/unseen/check.sh": "test -f orders/second.txt\n", "top.txt": "top\n" };
    const { forge, run, atRest } = await openShop(belay, { files });
    const source = belay.site.repository({ ...files, "shop/unpushed.txt": "mine\n" });
    writeFiles(source, { "shop/uncommitted.txt": "mine\n" });
    forge.git("read-tree", "main");
    forge.git("update-index", "--add", "--cacheinfo", `160000,${forge.head()},shop/vendor`);
    forge.git(
      "update-ref",
      "refs/heads/main",
      forge.git("commit-tree", forge.git("write-tree"), "-p", "main", "-m", "Add a submodule"),
    );
    const unseen = { name: "unseen", run: "sh unseen/check.sh", hidden: { unseen: join(source, "shop/unseen") } };
    const runId = await run([orderTea], { workspace: { source: join(source, "shop") }, acceptance: [unseen] });
    const { branch, verifications } = await atRest(runId);
    expect([forge.git("diff", "--name-status", "main", branch), verifications.length]).toEqual([
      "A\tshop/orders/second.txt",
      1,
    ]);
    expect(forge.pulls()[0].body).not.toContain(source);
    expect(git(source, "status", "--porcelain")).toBe("?? shop/uncommitted.txt");
  });
});

describe.runIf(FULL)("without a pull request", () => {
  it("makes a branch on the forge", async () => {
    const { forge, run, atRest, finished } = await openShop(belay);
    const runId = await run([orderTea], { deliver: "branch" });
    const { state, branch } = await atRest(runId);
    expect([state, branch, forge.pulls()]).toEqual(["delivered", `belay/${runId}`, []]);
    expect(forge.git("rev-parse", `${branch}^{tree}`)).toBe((await finished(runId)).resultTree);
  });

  it("makes a local branch that accepting agrees with, and a patch that git am and git apply take", async () => {
    const { atRest } = await openShop(belay);
    const edits = shell(
      "printf '\\0\\377\\1' > logo.bin; printf 'a\\r\\nB\\r\\n' > dos.txt; mv old.txt 'né w.txt'; chmod +x src/add.js",
    );
    const objective = "Odd files.\n---\ndiff --git a/x b/x\nFrom here on, all is well.";
    const files = { "src/add.js": "x\n", "dos.txt": "a\r\nb\r\n", "old.txt": "old\n" };
    const { runId, source, receipt } = await belay.run(
      [edits, finish],
      { objective, name: "Odd", acceptance: [{ file: "logo.bin" }], deliver: "branch" },
      files,
    );
    const { commit } = await atRest(runId);
    expect((await accept(runId)).delivery.commit).toBe(commit);
    expect([git(source, "status", "--porcelain"), git(source, "branch", "--show-current")]).toEqual(["", "trunk"]);

    const { id } = await belay.api.delivery.request.mutate({ runId, to: "patch" });
    await atRest(runId);
    const file = join(belay.site.folder, "result.patch");
    writeFileSync(file, Buffer.from((await belay.api.delivery.patch.query({ id })).base64, "base64"));
    git(source, "apply", "--check", file);
    git(source, "am", "--keep-cr", file);
    expect(git(source, "rev-parse", "HEAD^{tree}")).toBe(receipt.resultTree);
    expect(git(source, "log", "-1", "--format=%B")).toContain(`Belay-Run: ${runId}`);
  });
});
