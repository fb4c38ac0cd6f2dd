import { expect, it } from "vitest";
import { howToUndo, whyNotApprove } from "./approvals";
import { decide, waitOf } from "./decide";
import { after, replied, REVIEWER, startedRun } from "./testing/runs";

const DAY_MS = 24 * 60 * 60_000;
const REQUEST = { id: "apr_1", kind: "call", callId: "c", tool: "run_command", risk: "reversible" };
const OPERATOR = { kind: "operator", id: "operator", name: "root" };
const tokenOf = (owner?) => ({ kind: "token", id: `tok_${owner}`, name: "ci", owner });

it("does not charge a week's wait, with workers that come and go, to the time budget", () => {
  const expiresAt = new Date(14 * DAY_MS).toISOString();
  let run = after(startedRun({ budget: { minutes: 1 } }), [
    replied(1, [{ type: "call", id: "c", name: "run_command", args: {} }]),
    { type: "approval.requested", request: { ...REQUEST, expiresAt } },
  ]);
  for (let epoch = 1; epoch <= 7; epoch++) {
    expect([decide(run), waitOf(run)]).toEqual([[], { for: "approval", until: expiresAt }]);
    run = after(after(run, [{ type: "run.waiting", for: "approval" }]), [{ type: "run.leased", epoch }], DAY_MS);
  }
  run = after(run, [{ type: "approval.answered", approvalId: "apr_1", answer: { decision: "approve", by: REVIEWER } }]);
  expect(Date.parse(run.head.at)).toBe(7 * DAY_MS);
  expect([run.activeMs, decide(run)]).toMatchObject([0, [{ kind: "make_call" }]]);
});

it("tells an author only of others who may approve", () => {
  const advice = (notBy, actor = notBy) => whyNotApprove({ id: "apr_1", notBy }, actor);
  const ways = (text) => [text.includes("the owner, signed in"), text.includes("belay approve apr_1")];
  expect(ways(advice(OPERATOR))).toEqual([true, false]);
  expect(ways(advice(REVIEWER))).toEqual([false, true]);
  expect(ways(advice(tokenOf(REVIEWER.id), REVIEWER))).toEqual([false, true]);
  expect(ways(advice(tokenOf()))).toEqual([true, true]);
  expect([advice(OPERATOR, tokenOf()), advice(REVIEWER, OPERATOR), advice(undefined, REVIEWER)]).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
});

it("does not call a built-in tool undoable once policy has raised its class", () => {
  expect(howToUndo(REQUEST).possible).toBe(true);
  expect(howToUndo({ ...REQUEST, risk: "irreversible" }).possible).toBe(false);
});
