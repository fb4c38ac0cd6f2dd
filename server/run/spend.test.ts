import { expect, it } from "vitest";
import { decide } from "./decide";
import { after, replied, REVIEWER, startedRun } from "./testing/runs";

const HOUR = 3_600_000;
const reserved = { type: "spend.reserved", usd: 2, model: "m", inputTokens: 1, preambleTokens: 1, outputTokens: 1 };
const leased = { type: "run.leased", epoch: 2 };

it("counts a reservation that a crash left open as possibly spent, once", () => {
  const run = after(startedRun({ budget: { usd: 3 } }), [reserved, leased, leased, reserved, replied(1, [])]);
  expect(run).toMatchObject({ spentUsd: 3, reservation: undefined, cost: { usd: 1, possibleUsd: 2 } });
  expect(decide(run)).toMatchObject([{ kind: "finish", stop: { reason: "usd" } }]);
});

it.each([
  ["a person", { type: "run.waiting", for: "approval" }],
  ["a back-off", { type: "run.waiting", for: "retry" }],
  ["a cap", { type: "run.waiting", for: "cap" }],
  ["a pause", { type: "run.paused", by: REVIEWER }],
])("does not charge an hour's wait for %s to minutes", (_, event) => {
  const woken = after(after(startedRun({ budget: { minutes: 1 } }), [event]), [leased], HOUR);
  const run = after(woken, [{ type: "run.resumed", by: REVIEWER }]);
  expect(run.activeMs).toBe(0);
  expect(decide(run)).toMatchObject([{ kind: "take_turn" }]);
});
