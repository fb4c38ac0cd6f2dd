import { expect, it } from "vitest";
import { rank } from "./ranking";

const progress = (passed, tests = 0) => ({
  stages: { reached: 1, total: 1 },
  checks: { passed, total: 2 },
  tests: { passed: tests, failed: 0 },
  sentences: { held: 0, total: 0 },
});
const standing = (name, fields) => ({
  runId: name,
  name,
  verdict: "verified",
  progress: progress(2),
  hasChanges: true,
  usd: 1,
  activeMs: 1000,
  ...fields,
});

it.each([
  ["verdict before cost", { usd: 9 }, { verdict: "unverified", usd: 0 }, "b, ended unverified"],
  [
    "checks before cost",
    { verdict: "failed", progress: progress(1), usd: null },
    { verdict: "failed", progress: progress(0) },
    "got further",
  ],
  ["cost, and not who wrote more tests", { usd: 0.5 }, { progress: progress(2, 99) }, "$0.50 against $1.00"],
  ["a change before doing nothing cheaply", {}, { hasChanges: false, usd: 0 }, "changed no file"],
  ["any known price before an unknown one", { usd: 99 }, { usd: null }, "whose cost is unknown"],
  ["the smallest difference in cost", { usd: 0.501 }, { usd: 0.502 }, "$0.501000 against $0.502000"],
  ["time, when no price is known", { usd: null }, { usd: null, activeMs: 2000 }, "neither cost is known"],
])("goes by %s", (_, a, b, reason) => {
  const pair = [standing("a", a), standing("b", b)];
  for (const order of [pair, pair.toReversed()])
    expect(rank(order)).toEqual({ ranking: ["a", "b"], reason: expect.stringContaining(reason) });
});

it("keeps the contract's order among equals", () => {
  expect(rank([standing("b"), standing("a")])).toEqual({
    ranking: ["b", "a"],
    reason: expect.stringContaining("listed first"),
  });
});
