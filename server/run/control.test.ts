import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { decide } from "./decide";
import { UNREAD_MESSAGE } from "./fold-control";
import { pendingApprovals } from "./state";
import { after, changedTo, replied, REVIEWER as by, startedRun, verification } from "./testing/runs";

const CHECKED = { acceptance: [{ name: "tests", run: "npm test" }] };
const paused = { type: "run.paused", by };
const message = { type: "message.sent", by, text: "Also update the docs." };
const raise = (budget) => ({ type: "budget.raised", by, budget });
const calling = (name) => replied(1, [{ type: "call", id: "c1", name, args: {} }]);
const kinds = (run) => decide(run).map(({ kind }) => kind);

function finished(run) {
  const [{ verdict, stop }] = decide(run);
  return after(run, [{ type: "run.finished", verdict, stop, tree: run.tree, changes: [], patch: "p" }]);
}

function claimed(fields = {}) {
  return after(startedRun({ ...CHECKED, ...fields }), [
    calling("finish"),
    { type: "agent.claimed", summary: "" },
    { type: "call.finished", callId: "c1", tool: "finish", status: "ok", output: "Verification starts now." },
  ]);
}
const verified = (fields?) => after(claimed(fields), verification(claimed(fields), { tests: "passed" }));
const prepared = { type: "effect.prepared", effectId: "e1", callId: "c1", tool: "send", args: {} };

describe("a pause", () => {
  it("holds an effect that has not been sent, and sees one that has to its end", () => {
    const unsent = after(startedRun(), [calling("send"), prepared, paused]);
    expect(kinds(unsent)).toEqual([]);
    expect(kinds(after(unsent, [{ type: "effect.moved", effectId: "e1", state: "approved" }]))).toEqual(["make_call"]);
  });

  it("costs no minutes", () => {
    const run = after(after(startedRun(), [paused]), [{ type: "run.leased", epoch: 2 }], 86_400_000);
    expect(kinds(after(run, [{ type: "run.resumed", by }]))).toEqual(["take_turn"]);
  });
});

describe("a message", () => {
  it.each([
    ["before its verification", claimed],
    ["during its verification", verified],
    ["in the instant of the finish", () => finished(verified())],
  ])("sends a claim back to the agent when it comes %s", (_, state) => {
    const run = after(state(), [message]);
    expect(kinds(run)).toEqual(["take_turn"]);
    expect(run).toMatchObject({ attempt: 1, turns: [{ results: [{ output: UNREAD_MESSAGE }] }] });
    expect(decide(after(run, verification(run, { tests: "passed" })))).toMatchObject([{ verdict: "verified" }]);
  });

  it("leaves a run stopped, and not verified, when no turn is left to read it", () => {
    const run = after(verified({ budget: { turns: 1 } }), [message]);
    expect(decide(run)).toMatchObject([{ verdict: "stopped", stop: { reason: "turns" } }]);
  });
});

it("keeps a model's back-off through a message or a raise, until its time comes or a person resumes the run", () => {
  const failure = { kind: "rate_limit", message: "Slow down.", retryable: true };
  const leased = { type: "run.leased", epoch: 2 };
  const failed = after(startedRun(), [{ type: "model.failed", failure, retryAt: new Date(60_000).toISOString() }]);
  const woken = after(failed, [leased, message, raise({ turns: 900 })], 1000);
  expect(kinds(woken)).toEqual([]);
  expect(kinds(after(woken, [leased], 57_000))).toEqual(["take_turn"]);
  expect(kinds(after(woken, [{ type: "run.resumed", by }]))).toEqual(["take_turn"]);
});

describe("a raise", () => {
  it("never lowers a budget, in whatever order raises arrive", () => {
    const property = fc.property(fc.array(fc.integer({ min: 1, max: 40 })), (totals) => {
      const raises = totals.map((turns) => raise({ turns }));
      expect(after(startedRun({ budget: { turns: 20 } }), raises).contract.budget.turns).toBe(Math.max(20, ...totals));
    });
    fc.assert(property, { seed: 5, numRuns: 50 });
  });

  it("lifts a stop on deleted files only when it covers them", () => {
    const run = after(startedRun({ budget: { deleted_files: 1 } }), [{ ...changedTo("t1"), deleted: 3 }]);
    expect(kinds(after(finished(run), [raise({ deletedFiles: 2 })]))).toEqual(["finish"]);
    expect(kinds(after(finished(run), [raise({ deletedFiles: 3 })]))).toEqual(["take_turn"]);
  });

  it("has a call asked again whose approval the finish withdrew", () => {
    const asked = { type: "approval.requested", request: { id: "a1", callId: "c1" } };
    const events = [calling("send"), prepared, asked, { type: "budget.exhausted", budget: "minutes" }];
    const run = after(finished(after(startedRun(), events)), [raise({ minutes: 999 })]);
    expect(pendingApprovals(run)).toEqual([]);
    expect(decide(run)).toMatchObject([{ kind: "make_call", call: { approvalId: undefined, effectId: undefined } }]);
  });
});
