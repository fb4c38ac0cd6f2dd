import { afterAll, beforeAll, expect, it, onTestFinished, vi } from "vitest";
import { giteaRepository } from "@/server/forge/testing/gitea-repository";
import { startLocalForge } from "@/server/forge/testing/local-forge";
import { ensureGitea, startGitea } from "@/server/forge/testing/real-gitea";
import { hasMicromamba } from "@/server/machine/testing/conda-forge";
import { FULL } from "@/server/machine/testing/full";
import { ISSUE, setUpFactory, SHOP } from "./support/factory";
import { useGate } from "./support/gate";
import { useEngine } from "./support/scenarios";
import { runOf, standings, writes } from "./support/workflows";

vi.setConfig({ testTimeout: 400_000 });

const belay = useEngine({ BELAY_ALLOW_HOSTS: "127.0.0.1" });
const gate = useGate(belay);
let gitea;

beforeAll(async () => {
  belay.settings.env.BELAY_PUBLIC_URL = gate.url;
  if (hasMicromamba()) gitea = await startGitea(await ensureGitea());
});
afterAll(() => gitea?.stop());

it("takes a labelled issue on a real Gitea to a pull request that is merged under the dial, and monitored", async ({
  skip,
}) => {
  skip(!gitea, "Gitea is installed with micromamba, which is not on PATH.");
  const forge = await giteaRepository(gitea, SHOP);
  const factory = await setUpFactory(belay.api, forge, "shop");
  const issue = await factory.label();
  const run = await factory.finished();

  expect(run.verdict).toBe("verified");
  expect(standings(run).toSorted()).toEqual([
    "announce: done",
    "decline: skipped",
    "implement: done",
    "monitor: done",
    "release: done",
    "report: skipped",
    "revert: skipped",
    "review: done",
    "spec: done",
    "triage: done",
    "verify: done",
  ]);
  // The review sent the work back for the second test, and the stages' notes are no part of the change.
  expect(run.receipt.changed.map(({ path }) => path)).toEqual([
    "src/total.js",
    "test/cents.test.js",
    "test/refunds.test.js",
  ]);

  const [pull, ...others] = await forge.pulls();
  expect(others).toEqual([]);
  expect(pull).toMatchObject({
    state: "merged",
    title: ISSUE.title,
    author: "belay-bot",
    mergeCommit: await forge.head(),
  });
  expect(pull.body).toMatch(/## VERIFIED[^]*- implement: \*\*verified.*The model is scripted[^]*It is for #1\./);
  expect((await forge.statuses(pull.headCommit)).at(-1)).toMatchObject({ context: "belay/verified", state: "success" });
  expect(await forge.file("src/total.js")).toContain("toFixed");

  const receiptOf = async (stage) => (await belay.api.runs.get.query({ runId: runOf(run, stage) })).receipt;
  expect((await receiptOf("verify")).review).toMatchObject({ decision: "accepted", by: "the autonomy dial" });
  expect((await receiptOf("monitor")).verified).toMatchObject([{ name: "health" }]);
  const [created] = (await belay.api.runs.journal.query({ runId: runOf(run, "monitor") })).events;
  expect(created.base.commit).toBe(pull.mergeCommit);
  expect(await forge.comments(issue)).toMatchObject([
    {
      author: "belay-bot",
      body: expect.stringContaining(`${forge.url}/pulls/${pull.number}. The health check passes.`),
    },
  ]);
  expect(await factory.firings()).toHaveLength(1);
});

it.runIf(FULL)("proposes a revert, opens an issue and lowers the dial when the health check fails", async () => {
  // The old code coerces a price that is text. The fix throws on it, and no test has one.
  const orders = SHOP["data/orders.json"].replace("4.5", '"4.50"');
  const forge = await giteaRepository(gitea, { ...SHOP, "data/orders.json": orders }, "old-orders");
  const factory = await setUpFactory(belay.api, forge, "old-orders");
  await factory.label();
  const run = await factory.finished();

  expect(run.verdict).toBe("failed");
  expect(standings(run)).toEqual(expect.arrayContaining(["monitor: failed", "revert: done", "report: done"]));
  const [change, revert, ...others] = await forge.pulls();

  expect([change.state, revert.state, others]).toEqual(["merged", "open", []]);
  expect(await forge.head()).toBe(change.mergeCommit);
  expect(await forge.file("src/total.js", revert.headCommit)).toBe(SHOP["src/total.js"].trimEnd());
  expect((await forge.issues()).at(-1)).toMatchObject({
    title: `Health check failed after: ${ISSUE.title}`,
    body: expect.stringContaining("toFixed is not a function"),
    author: "belay-bot",
    labels: ["regression"],
  });
  expect(await belay.api.autonomy.get.query({ project: "old-orders", kind: "bug-fix" })).toMatchObject({
    level: "review",
  });
  expect((await belay.api.autonomy.history.query({ project: "old-orders", kind: "bug-fix" })).items[0]).toMatchObject({
    cause: "revert",
  });
});

it.runIf(FULL).each(["github", "gitlab"])(
  "does the same on %s, through a protected branch and a rate limit",
  async (kind) => {
    const forge = await startLocalForge(kind, SHOP);
    onTestFinished(forge.stop);
    forge.protect();
    forge.limit(/POST .*\/(pulls|merge_requests)$/, 2);
    forge.fail(/PUT .*\/merge$/, { drop: true });
    const factory = await setUpFactory(belay.api, forge, kind);
    const issue = await factory.label();

    expect((await factory.finished()).verdict).toBe("verified");
    expect(forge.pulls()).toMatchObject([{ state: "merged", mergeCommit: forge.head() }]);
    expect(forge.comments(issue)).toHaveLength(1);
    expect(await forge.redeliver(forge.webhooks[0])).toMatchObject({ status: 200 });
    expect(await factory.firings()).toHaveLength(1);
  },
);

it.runIf(FULL)("takes another model from one line, and declines what triage cannot act on", async () => {
  const forge = await startLocalForge("github", SHOP);
  onTestFinished(forge.stop);
  const note = "# Triage\n\nThe report names no order, and every example that was tried adds up.\n";
  const model = belay.model([
    writes({ "notes/triage.md": note }, { actionable: false, reason: "Which order was it?" }),
  ]);
  const factory = await setUpFactory(belay.api, forge, "declined", model);
  const issue = await factory.label();

  expect(standings(await factory.finished()).filter((each) => !each.endsWith("skipped"))).toEqual([
    "triage: done",
    "decline: done",
  ]);
  expect(forge.comments(issue)).toMatchObject([{ body: expect.stringContaining("Which order was it?") }]);
  expect(forge.pulls()).toEqual([]);
});
