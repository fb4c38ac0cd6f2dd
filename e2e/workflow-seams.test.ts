import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { connectAlone } from "@/cli/alone";
import { driveRun } from "@/server/engine/drive";
import { answerAction, waitForPerson } from "@/server/journal/actions";
import { readRun } from "@/server/journal/read";
import { readSettings } from "@/server/machine/settings";
import { FULL } from "@/server/machine/testing/full";
import { selectSandbox } from "@/server/sandbox/select";
import { ANYWHERE } from "@/server/workspace/roots";
import { captureBase } from "@/server/workspace/source";
import { newSite, until } from "./support/site";
import { runOf, standings, workflowsOf, writes } from "./support/workflows";

// No worker runs here, so a test decides who takes each step, and answers the actions itself.
describe.runIf(FULL)("between its stages, a workflow", () => {
  const belay = {};
  const { contract, checks, start } = workflowsOf(belay);
  const adds = (path, fields?) => ({ contract: contract([writes({ [path]: path })], fields) });
  let engine, prisma;

  beforeAll(async () => {
    belay.site = newSite();
    await belay.site.withReadyDatabase();
    const { api, settings, journal } = await connectAlone(readSettings(belay.site.env));
    belay.api = api;
    engine = { settings, journal, sandbox: await selectSandbox(settings) };
    prisma = journal.database.prisma;
  });
  afterAll(async () => {
    await engine.journal.close();
    await belay.site.remove();
  });

  /** Works until none of its runs is due. */
  async function workOn({ runId }) {
    const where = { OR: [{ id: runId }, { rootId: runId }], dueAt: { not: null } };
    await until(async () => {
      const due = await prisma.run.findMany({ where });
      for (const { id } of due) await driveRun(engine, id, new AbortController().signal);
      return due.length === 0;
    });
    return belay.api.runs.get.query({ runId });
  }
  const actionsOf = async ({ runId }, status?) =>
    (await prisma.workflowAction.findMany({ where: { runId, status } })).map(({ request }) => JSON.parse(request));
  const answer = ({ id }, more = {}) => answerAction(engine.journal, { requestId: id, ok: true, outputs: {}, ...more });
  const inbox = async () => (await belay.api.inbox.list.query({})).items.map(({ id }) => id);
  const killedAt = async (point, { runId }) =>
    expect((await belay.site.start(["resume", runId, "--json"], { BELAY_CRASH_AT: point }).ended).code).toBeNull();

  const boundaries = ["stage.after_intent", "stage.after_create", "stage.before_report", "finish.before_commit"];
  it.each(boundaries.flatMap((point) => [1, 2, 3, 4].map((nth) => `${point}:${nth}`)).concat("finish.before_commit:5"))(
    "starts each once although its worker is killed at %s",
    async (point) => {
      const flow = await start({
        a: adds("a"),
        b: { ...adds("b"), needs: "a" },
        c: { ...adds("c"), needs: "a" },
        d: { ...adds("d"), needs: ["b", "c"] },
      });
      await killedAt(point, flow);
      const { receipt, stages } = await workOn(flow);
      expect(receipt).toMatchObject({
        verdict: "verified",
        turns: 4,
        changed: ["a", "b", "c", "d"].map((path) => ({ path })),
      });
      const children = await prisma.run.findMany({ where: { parentId: flow.runId } });
      expect(children.map(({ id }) => id).toSorted()).toEqual(stages.map(({ runId }) => runId).toSorted());
      for (const type of ["stage.began", "child.started", "stage.reported"])
        expect(await flow.events(type)).toHaveLength(4);
    },
  );

  it.each(["action.after_intent", "action.after_post"])("asks for an action once after a kill at %s", async (point) => {
    const flow = await start({ tell: { comment: {}, with: { body: "'Hello'", number: "7" } } });
    await killedAt(point, flow);
    await workOn(flow);
    const requests = await actionsOf(flow);
    expect(requests).toMatchObject([{ kind: "comment", inputs: { body: "Hello", number: 7 } }]);
    expect([await answer(requests[0]), await answer(requests[0], { ok: false })]).toEqual([true, false]);
    expect(standings(await workOn(flow))).toEqual(["tell: done"]);
  });

  it("offers the whole change for review, checks the delivered commit, and reacts when that fails", async () => {
    const flow = await start({
      spec: adds("spec", { approval_required: ["Any new file."] }),
      code: { ...adds("code", { scope: ["code"] }), needs: "spec" },
      release: { deliver: {}, needs: "code" },
      monitor: { ...checks({ name: "healthy", file: "alive" }), from: "release", wait: "100ms", needs: "release" },
      undo: {
        revert: {},
        needs: "monitor",
        when: "stages.monitor.status == 'failed'",
        with: { reason: "stages.monitor.reason" },
      },
    });
    expect((await workOn(flow)).status).toBe("queued");
    const [request] = await actionsOf(flow, "pending");
    const { receipt } = await belay.api.runs.get.query({ runId: request.runId });
    expect(receipt).toMatchObject({
      verdict: "verified",
      changed: [{ path: "code" }, { path: "spec" }],
      base: { commit: expect.any(String) },
      approvalRequired: [{ text: "Any new file.", state: "needs_person" }],
    });
    expect(await inbox()).toContain(request.runId);
    await waitForPerson(engine.journal, request.id, "Review it.");
    expect(await workOn(flow)).toMatchObject({ status: "waiting", waitsFor: ["Review it."] });
    await belay.api.runs.accept.mutate({ runId: request.runId });
    expect(await inbox()).not.toContain(request.runId);

    const access = { way: engine.settings, roots: ANYWHERE };
    const merged = { source: flow.source, ref: `belay/${request.runId}`, scratch: belay.site.folder, exclude: [] };
    const base = await captureBase({ ...merged, access, blobs: engine.journal.blobs });
    await answer(request, { base });
    const view = await workOn(flow);
    const monitor = await prisma.run.findUniqueOrThrow({ where: { id: runOf(view, "monitor") } });
    expect((await readRun(engine.journal, monitor)).base.commit).toBe(base.commit);
    const [revert] = await actionsOf(flow, "pending");
    expect(revert).toMatchObject({
      runId: request.runId,
      earlierId: request.id,
      inputs: { reason: expect.stringContaining("healthy") },
    });
    await answer(revert);
    expect((await workOn(flow)).receipt).toMatchObject({ verdict: "failed", review: null });
    expect(await inbox()).toContain(flow.runId);
  });

  it("hands a rejection back, and takes the next round's review as its own", async () => {
    const flow = await start({
      code: adds("code"),
      release: { deliver: {}, needs: "code", loop: { to: "code", max: 1 } },
    });
    const first = await workOn(flow);
    const [request] = await actionsOf(flow, "pending");
    expect(request.runId).toBe(runOf(first, "code"));
    await belay.api.runs.reject.mutate({ runId: request.runId, reason: "Not so." });
    await answer(request, { ok: false, detail: "Rejected: Not so." });
    await workOn(flow);
    const [again] = await actionsOf(flow, "pending");
    await belay.api.runs.accept.mutate({ runId: again.runId });
    await answer(again);
    expect((await workOn(flow)).receipt).toMatchObject({
      verdict: "verified",
      review: { decision: "accepted", via: again.runId },
    });
    expect(await inbox()).not.toContain(flow.runId);
  });

  it("withdraws its action and its offer when it is cancelled", async () => {
    const flow = await start({ code: adds("code"), release: { deliver: {}, needs: "code" } });
    await workOn(flow);
    await belay.api.runs.cancel.mutate({ runId: flow.runId });
    const [request] = await actionsOf(flow, "withdrawn");
    expect(await answer(request)).toBe(false);
    expect(await inbox()).not.toContain(request.runId);
    expect((await workOn(flow)).stopReason).toBe("cancelled");
  });
});
