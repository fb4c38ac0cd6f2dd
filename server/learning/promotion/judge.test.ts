import { describe, expect, it } from "vitest";
import { FULL } from "@/server/machine/testing/full";
import { evidenceOfWorse, judgeCanary } from "./judge";
import { emptyTally } from "./read-canary";

const TERMS = { share: 50, runs: 10, onceHeld: "activate" };

function tallyOf(canary, current) {
  const empty = emptyTally();
  return { canary: { ...empty.canary, ...canary }, current: { ...empty.current, ...current } };
}

it.each([
  ["goes on while a side lacks runs", { passed: 10 }, { passed: 9 }, "go_on"],
  ["activates what has held", { passed: 9, failed: 1 }, { passed: 9, failed: 1 }, "activate"],
  ["asks about what looks worse", { passed: 6, failed: 4 }, { passed: 9, failed: 1 }, "doubtful"],
  ["rolls back for verdicts and rejections together", { failed: 3, rejected: 3 }, { passed: 6 }, "roll_back"],
  ["does not roll back when both sides fail", { failed: 9 }, { failed: 9 }, "go_on"],
  ["asks when it passed nothing, although the other side did no better", { failed: 10 }, { failed: 10 }, "none_passed"],
  ["does not count an outage or a cancel", { fault: 40, cancelled: 40 }, { passed: 3, fault: 37 }, "go_on"],
  ["asks about faults that follow the version", { fault: 8 }, { passed: 8 }, "faults"],
  ["holds nothing against runs that have not ended", { open: 500 }, { passed: 500 }, "go_on"],
])("%s", (_, canary, current, judgement) => {
  expect(judgeCanary(TERMS, tallyOf(canary, current))).toBe(judgement);
});

it("stays a number however many runs there are", () => {
  expect(evidenceOfWorse(1, tallyOf({ failed: 10_000 }, { passed: 1_000_000 }))).toBe(Number.MAX_VALUE);
});

/** Park and Miller's generator, since a hash for each throw would be most of the work. */
function randomOf(seed) {
  let state = seed;
  return () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
}

/**
 * One canary, judged after every result. `passes(side, place)` is the chance of a run. `lag(side)` is how many runs start
 * before its verdict comes, and `late` the part of the bad runs that first pass and are rejected 20 runs later.
 */
function simulate(random, terms, { passes, lag = () => 0, late = 0 }) {
  const tally = emptyTally();
  const coming = new Map();
  const at = (place, change) => coming.set(place, [...(coming.get(place) ?? []), change]);
  for (let place = 0, drawn = 0; ; place++) {
    const side = random() * 100 < terms.share ? "canary" : "current";
    if (side === "canary") drawn++;
    const isBad = random() >= passes(side, place);
    const isLate = isBad && random() < late;
    at(place + lag(side), () => tally[side][isBad && !isLate ? "failed" : "passed"]++);
    if (isLate) at(place + lag(side) + 20, () => (tally[side].passed--, tally[side].rejected++));
    for (const change of coming.get(place) ?? []) {
      change();
      const judgement = judgeCanary(terms, tally);
      if (judgement !== "go_on") return { judgement, drawn };
    }
    coming.delete(place);
  }
}

function study(times, share, runs, world) {
  const random = randomOf(7_654_321);
  const ends = Array.from({ length: times }, () => simulate(random, { ...TERMS, share, runs }, world));
  const part = (wanted) => ends.filter(({ judgement }) => judgement === wanted).length / times;
  const caught = ends.filter(({ judgement }) => judgement === "roll_back").map(({ drawn }) => drawn);
  const median = caught.toSorted((one, other) => one - other)[caught.length >> 1];
  return { rolledBack: part("roll_back"), doubtful: part("doubtful"), activated: part("activate"), median };
}

const steady = (current, canary) => ({ passes: (side) => (side === "canary" ? canary : current) });

it("seldom rolls back an equal version, and soon catches a broken one", () => {
  expect(study(100, 20, 30, steady(0.8, 0.8)).rolledBack).toBeLessThanOrEqual(0.05);
  expect(study(100, 20, 30, steady(0.8, 0.2)).rolledBack).toBe(1);
});

describe.runIf(FULL)("the figures of docs/canary.md", () => {
  const TIMES = 2000;
  const EQUAL = {
    "50 %": steady(0.5, 0.5),
    "80 %": steady(0.8, 0.8),
    "95 %": steady(0.95, 0.95),
    drifting: { passes: (_, place) => (Math.floor(place / 25) % 2 === 0 ? 0.95 : 0.3) },
    "late rejections": { ...steady(0.7, 0.7), late: 0.5 },
    "slow canary": { ...steady(0.8, 0.8), lag: (side) => (side === "canary" ? 8 : 4) },
  };

  it("rolls back at most 5 % of equal versions", { timeout: 300_000 }, () => {
    const plans = [
      [20, 30],
      [50, 30],
      [20, 200],
    ];
    const rows = Object.entries(EQUAL).flatMap(([name, world]) =>
      plans.map(([share, runs]) => ({ name, share, runs, ...study(TIMES, share, runs, world) })),
    );
    console.table(rows);
    for (const { rolledBack } of rows) expect(rolledBack).toBeLessThanOrEqual(0.05);
  });

  it("catches a worse one", { timeout: 300_000 }, () => {
    const rows = [0, 0.2, 0.4, 0.6, 0.7].flatMap((passes) =>
      [30, 100].map((runs) => ({ passes, runs, ...study(TIMES, 20, runs, steady(0.8, passes)) })),
    );
    console.table(rows);
    for (const { passes, rolledBack } of rows) if (passes <= 0.4) expect(rolledBack).toBeGreaterThan(0.85);
  });
});
