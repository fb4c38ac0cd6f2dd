import { expect, it } from "vitest";
import { compare, figuresOf } from "../evals/results";
import { casesNeeded, holm } from "../evals/statistics";
import { adviceOn, worthOf } from "./worth";

/** One trial for each character: 1 passed, and 0 failed. */
const trials = (results, tokens = 1000) =>
  [...results].map((result, at) => ({
    caseKey: `${at}`,
    state: result === "1" ? "passed" : "failed",
    usd: null,
    tokens,
    activeMs: 0,
  }));

function ablate(results, without, doubts = {}) {
  const whole = trials(results);
  const sides = Object.entries(without);
  const corrected = holm(sides.map(([, side]) => compare(whole, side).p));
  const removals = sides.map(([component, side], at) => ({
    component,
    draft: at,
    comparison: compare(whole, side, () => corrected[at]),
  }));
  const worths = worthOf(figuresOf(whole), removals, true);
  return { findings: worths.map(({ finding }) => finding), worths, ...adviceOn(worths, doubts) };
}

it("asks for more cases the more components it tests", () => {
  expect([1, 2, 3, 4, 6, 7].map(casesNeeded)).toEqual([6, 7, 7, 8, 8, 9]);
  expect(ablate("111111", { skills: trials("000000"), memory: trials("111111") })).toMatchObject({
    findings: ["too_small", "too_small"],
    remove: null,
    sentence: expect.stringContaining("it takes 7 cases"),
  });
});

it("suggests one of two components that overlap, the dearer, and says what gain is still possible", () => {
  const result = ablate("11111111", { skills: trials("11111111", 900), memory: trials("11111111", 600) });
  expect(result).toMatchObject({ findings: ["no_gain_found", "no_gain_found"], remove: "memory" });
  expect(result.sentence).toMatch(/still allows a gain of 27 points.*no proof.*Keep the skills until/);
  expect(result.worths[1]).toMatchObject({ tokens: 400, usd: null });
});

it("calls a component that harms so, and puts it first", () => {
  const result = ablate("00000001", { skills: trials("00000001", 10), memory: trials("11111111") });
  expect(result).toMatchObject({ findings: ["no_gain_found", "harms"], remove: "memory" });
  expect(result.sentence).toContain("It harms: −87 points");
});

it.each([
  ["may help", "11111111", trials("11111000"), "undecided"],
  ["wins as many cases as it loses", "11110000", trials("00111100"), "undecided"],
  ["had no pass to lose", "00000000", trials("00000000"), "undecided"],
  ["saves tokens", "11111111", trials("11111111", 1500), "saves_tokens"],
])("keeps a component that %s", (_why, whole, skills, finding) => {
  expect(ablate(whole, { skills })).toMatchObject({ findings: [finding], remove: null });
});

it.each(["endedEarly", "isReplayed"])("suggests nothing when %s", (doubt) => {
  expect(ablate("11111111", { skills: trials("11111111") }, { [doubt]: true }).remove).toBeNull();
});

it("seldom suggests removing a component that lifts a pass rate of 50 % to 70 %", () => {
  const cases = 8;
  const patterns = [0.7 * 0.5, 0.3 * 0.5, 0.7 * 0.5, 0.3 * 0.5];
  const factorial = (n) => (n < 2 ? 1 : n * factorial(n - 1));
  let chance = 0;
  // Every way in which the cases can pass on both sides, only without it, only with it, or on neither.
  for (let both = 0; both <= cases; both++)
    for (let without = 0; both + without <= cases; without++)
      for (let within = 0; both + without + within <= cases; within++) {
        const counts = [both, without, within, cases - both - without - within];
        const side = (marks) => counts.map((count, at) => marks[at].repeat(count)).join("");
        if (!ablate(side("1010"), { skills: trials(side("1100")) }).remove) continue;
        chance += counts.reduce((so, count, at) => (so * patterns[at] ** count) / factorial(count), factorial(cases));
      }
  expect(chance).toBeCloseTo(0.03, 2);
});
