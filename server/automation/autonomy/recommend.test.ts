import fc from "fast-check";
import { expect, it } from "vitest";
import { exceeds, recommend, STEPS, wilsonLowerBound, WINDOW } from "./recommend";

const inARow = (count) => Array.from({ length: count }, () => true);

// From SciPy 1.17.1: binomtest(k, n).proportion_ci(method="wilson").low
it.each([
  [1, 1, 0.20654931437723745],
  [9, 10, 0.5958499732047615],
  [16, 16, 0.8063923194655637],
  [45, 50, 0.7863976856252034],
  [97, 100, 0.9154806357094724],
  [299, 300, 0.9813633063054688],
  [1, 300, 0.0005886577218511581],
  [0, 0, 0],
])("bounds %i of %i as SciPy does", (accepted, judged, bound) => {
  expect(wilsonLowerBound(accepted, judged)).toBeCloseTo(bound, 12);
});

it("earns each step at the count that the manual states, and not one before", () => {
  const shares = (counts) => counts.map((count) => recommend(inARow(count)).earned.share);
  expect(shares([16, 35, 73, 189])).toEqual([25, 50, 90, 100]);
  expect(shares([15, 34, 72, 188])).toEqual([0, 25, 50, 90]);
  expect(recommend(inARow(189)).next).toBeNull();
});

it("says exactly how many more acceptances earn the next step", () => {
  const histories = fc.array(fc.nat(19).map(Boolean), { maxLength: WINDOW + 50, size: "max" });
  fc.assert(
    fc.property(histories, (outcomes) => {
      const { next, earned } = recommend(outcomes);
      if (!next) return;
      const after = (more) => recommend([...inARow(more), ...outcomes]).earned.bound;
      expect([after(next.acceptances - 1), after(next.acceptances)]).toEqual([earned.bound, next.bound]);
    }),
    { seed: 24, numRuns: 60 },
  );
});

it("marks a share or a level above what was earned", () => {
  const marks = [
    ["review", 100],
    ["accept", 50],
    ["accept", 51],
    ["act", 1],
  ].map(([level, share]) => exceeds({ level, share }, STEPS[2]));
  expect(marks).toEqual([false, false, true, true]);
});
