import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { FULL } from "@/server/machine/testing/full";
import { openShop, ORDERS_HAVE_PRICES } from "./support/deliveries";
import { useEngine } from "./support/scenarios";
import { until } from "./support/site";
import { standings, workflowsOf, writes } from "./support/workflows";

describe.runIf(FULL)("the stages of a workflow that deliver", () => {
  const belay = useEngine({ BELAY_ALLOW_HOSTS: "127.0.0.1" });
  const { contract, checks } = workflowsOf(belay);
  const order = (fields?) => ({ contract: contract([writes({ "orders/second.txt": "tea\n" })], fields) });

  async function start(stages) {
    const shop = await openShop(belay);
    const text = stringify({ workflow: "shop", workspace: { source: shop.forge.url }, stages });
    const { runId } = await belay.api.runs.start.mutate({ contract: text, project: shop.project });
    const reaches = (wanted) =>
      until(async () => {
        const view = await belay.api.runs.get.query({ runId });
        return view.status === wanted && view;
      }, `the workflow to be ${wanted}`);
    const accept = async () => belay.api.runs.accept.mutate({ runId: (await shop.atRest(runId)).resultRunId });
    return { ...shop, runId, reaches, accept };
  }

  it("merge, monitor the merged commit, propose a revert, open an issue and comment", async () => {
    const failed = "stages.monitor.status == 'failed'";
    const { forge, runId, reaches, accept, atRest, tell } = await start({
      // Its check is not meant for the whole change.
      spec: {
        contract: contract([writes({ "spec.txt": "One more.\n" })], {
          acceptance: [{ run: "test ! -f orders/second.txt", reruns: 0 }],
        }),
      },
      order: { ...order(), needs: ["spec"] },
      release: { deliver: {}, needs: ["order"] },
      monitor: { ...checks({ run: "test ! -f moved.txt", reruns: 0 }), from: "release", needs: ["release"] },
      undo: { revert: {}, needs: ["monitor"], when: failed, with: { reason: "stages.monitor.reason" } },
      report: {
        open_issue: {},
        needs: ["monitor"],
        when: failed,
        with: { title: "'Unwell'", body: "'@all <b>fixes #1</b>\\n/close'", labels: "['belay']" },
      },
      say: {
        comment: {},
        needs: ["report", "release"],
        with: { body: "'Merged as ' + stages.release.outputs.commit" },
      },
    });
    expect((await reaches("waiting")).waitsFor).toEqual([expect.stringContaining("waits for a review: belay accept")]);
    forge.commit({ "moved.txt": "moved\n" });
    await accept();
    const view = await reaches("finished");
    expect(standings(view)).toEqual([
      "spec: done",
      "order: done",
      "release: done",
      "monitor: failed",
      "undo: done",
      "report: done",
      "say: done",
    ]);
    expect(forge.pulls().map(({ state }) => state)).toEqual(["merged", "open"]);
    expect(forge.issues()).toMatchObject([
      { title: "Unwell", labels: ["belay"], body: expect.not.stringMatching(/@all|#1|<b>|^\/close/m) },
    ]);
    expect(forge.comments({ kind: "pull", number: 1 })).toMatchObject([
      { body: expect.stringContaining(forge.head()) },
    ]);

    const weighed = await belay.journal.database.pool.query("SELECT FROM dial_evidence WHERE outcome = 'reverted'");
    expect(weighed.rowCount).toBe(1);

    forge.merge(forge.pulls()[1].number);
    expect(forge.git("ls-tree", "-r", "--name-only", "main").split("\n")).toEqual([
      "README.md",
      "moved.txt",
      "orders/first.txt",
      "prices.txt",
    ]);
    await tell({ branch: "main" });
    await until(async () => (await belay.api.delivery.list.query({ runId, state: "reverted" })).items.length === 1);
    await atRest(runId);
  });

  it("hold a result back that breaks an earlier stage's check on the moved target", async () => {
    const { forge, reaches, accept, atRest, runId } = await start({
      order: order({ acceptance: [ORDERS_HAVE_PRICES] }),
      notes: { contract: contract([writes({ "notes.txt": "Ordered.\n" })]), needs: ["order"] },
      release: { deliver: {}, needs: ["notes"] },
    });
    await reaches("waiting");
    const main = forge.commit({ "prices.txt": "chai 3\n", "orders/first.txt": "chai\n" });
    await accept();
    expect((await reaches("waiting")).waitsFor).toEqual([expect.stringContaining("no longer passes orders")]);
    await belay.api.runs.cancel.mutate({ runId });
    expect(await atRest(runId, ({ state }) => state === "closed")).toMatchObject({
      detail: "Its workflow was cancelled.",
    });
    expect([forge.head(), forge.pulls()[0].state]).toEqual([main, "closed"]);
  });

  it("loop back on review comments, and update the same pull request", async () => {
    const rounds = [writes({ "orders/second.txt": "tea\n" }), writes({ "orders/third.txt": "tea\n" })];
    const { forge, reaches, accept, atRest, tell, runId } = await start({
      order: { contract: contract(rounds) },
      release: { deliver: {}, needs: ["order"], loop: { to: "order", max: 1 } },
    });
    await reaches("waiting");
    forge.review(1, { body: "Order a third." });
    await tell({ pullRequest: 1 });
    await atRest(runId, ({ followUps, waitsFor }) => followUps.length === 1 && waitsFor === "acceptance");
    await accept();
    expect((await reaches("finished")).verdict).toBe("verified");
    expect([forge.pulls().length, forge.file("orders/third.txt")]).toEqual([1, "tea"]);
  });
});
