import { describe, expect, it } from "vitest";
import { FULL } from "@/server/machine/testing/full";
import { compare } from "./results";
import { casesNeeded, criticalT, holm, pairedGain, passHatK, passRate } from "./statistics";

const tallies = (passed, trials) => passed.map((each, index) => ({ passed: each, trials: trials[index] ?? trials }));
const paired = (before, after) => before.map((each, index) => [each, after[index]]);
const ones = (passed, all) =>
  tallies(
    Array.from({ length: all }, (_, index) => Number(index < passed)),
    1,
  );

describe("against scipy 1.17", () => {
  it("has the quantiles of stats.t.ppf", () => {
    const wanted = { 1: 12.7062047362, 2: 4.3026527297, 5: 2.5705818356, 30: 2.0422724563, 499: 1.964729391 };
    for (const [freedom, value] of Object.entries(wanted)) expect(criticalT(Number(freedom))).toBeCloseTo(value, 8);
  });

  it("has the Wilson interval of binomtest when each case has one trial", () => {
    expect(passRate(ones(7, 10))).toEqual({
      value: 0.7,
      low: expect.closeTo(0.3967781475, 9),
      high: expect.closeTo(0.8922087326, 9),
    });
    expect(passRate(ones(0, 12))).toEqual({ value: 0, low: 0, high: expect.closeTo(0.2424940067, 9) });
  });

  it("has the exact p of permutation_test, also with unequal numbers of trials", () => {
    const even = paired(tallies([1, 2, 0, 5, 3, 4, 2, 1, 0, 3], 5), tallies([3, 2, 2, 4, 5, 5, 4, 1, 1, 5], 5));
    expect(pairedGain(even)).toMatchObject({ p: 0.03125, gain: { value: expect.closeTo(0.22, 9) } });
    const uneven = paired(
      tallies([1, 0, 2, 1, 3, 0, 1, 2], [3, 2, 3, 4, 3, 1, 7, 3]),
      tallies([2, 3, 2, 4, 1, 2, 5, 3], [3, 4, 2, 5, 3, 3, 6, 3]),
    );
    expect(pairedGain(uneven).p).toBe(0.078125);
    expect(pairedGain(paired(ones(50, 120), ones(70, 120).toReversed())).p).toBeCloseTo(0.0824074793, 9);
  });

  it("has the pass^k of hypergeom.pmf", () => expect(passHatK(tallies([4], 5), 3)).toBeCloseTo(0.4, 12));
});

it("is no surer for trials that only repeat each other", () => {
  expect(passRate(tallies([20, 20, 20, 0, 0, 20], 20))).toEqual(passRate(ones(4, 6)));
});

it("corrects for several comparisons", () => {
  expect(holm([0.04, 0.01, 0.03, 0.5])).toEqual([0.09, 0.04, 0.09, 0.5]);
  expect([0, 1, 2, 3, 4, 6, 7].map(casesNeeded)).toEqual([6, 6, 7, 7, 8, 8, 9]);
});

it("decides nothing from five cases, however many trials agree, and leaves faults out", () => {
  const side = (state, cases, trials) =>
    Array.from({ length: cases * trials }, (_, index) => ({
      caseKey: `${index % cases}`,
      state,
      usd: 1,
      tokens: 1,
      activeMs: 1,
    }));
  expect(compare(side("failed", 5, 50), side("passed", 5, 50)).finding).toBe("too_small");
  expect(compare(side("passed", 6, 1), side("failed", 6, 1)).finding).toBe("worse");
  const amongTwo = (cases) => compare(side("failed", cases, 1), side("passed", cases, 1), (p) => 2 * p, 2);
  expect(amongTwo(6)).toMatchObject({ finding: "too_small", sentence: expect.stringContaining("It takes 7") });
  expect(amongTwo(7).finding).toBe("better");
  expect(compare(side("passed", 6, 1), side("fault", 6, 1))).toMatchObject({
    finding: "too_small",
    cases: 0,
    missing: 6,
  });
});

/** How hard a suite's cases are, and the mean chance to pass one. */
const WORLDS = {
  "all alike": [() => 0.5, 0.5],
  "all or nothing": [(chance) => Number(chance() < 0.7), 0.7],
  "spread evenly": [(chance) => chance(), 0.5],
  "easy, but for a few hopeless ones": [(chance) => (chance() < 0.05 ? 0 : 0.97), 0.9215],
};
const SIZES = FULL ? [6, 12, 30, 100].flatMap((cases) => [1, 5, 20].map((trials) => [cases, trials])) : [[30, 5]];
const ROUNDS = FULL ? 2000 : 500;

describe.each(Object.entries(WORLDS))("in seeded simulations of cases that are %s", (_name, [difficulty, truth]) => {
  it.each(SIZES)("%i cases of %i trials are covered, and seldom show a gain that is not there", (cases, trials) => {
    let seed = cases * 1000 + trials;
    const chance = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
    const tryOut = (p) => ({ trials, passed: Array.from({ length: trials }).filter(() => chance() < p).length });
    const holds = ({ low, high }, value) => Number(low <= value && value <= high);
    const counts = { rate: 0, gain: 0, falseAlarms: 0 };
    for (let round = 0; round < ROUNDS; round++) {
      const chances = Array.from({ length: cases }, () => difficulty(chance));
      const before = chances.map(tryOut);
      // A change that mends four cases in ten.
      const mended = chances.map((p) => tryOut(chance() < 0.4 ? 1 : p));
      counts.rate += holds(passRate(before), truth);
      counts.gain += holds(pairedGain(paired(before, mended)).gain, 0.4 * (1 - truth));
      counts.falseAlarms += Number(pairedGain(paired(before, chances.map(tryOut))).p < 0.05);
    }
    expect(counts.rate / ROUNDS).toBeGreaterThan(0.91);
    expect(counts.gain / ROUNDS).toBeGreaterThan(0.93);
    expect(counts.falseAlarms / ROUNDS).toBeLessThan(0.06);
  });
});
