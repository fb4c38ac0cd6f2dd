import { expect, it } from "vitest";
import { compare, figuresOf } from "../evals/results";
import { holm } from "../evals/statistics";
import { adviceOn, casesNeeded, worthOf } from "./worth";

/** One trial for each character: 1 passed, and 0 failed. */
const trials = (results, tokens = 1000) =>
  [...results].map((result, at) => ({
    caseKey: `${at}`,
    state: result === "1" ? "passed" : "failed",
    usd: null,
    tokens,
    activeMs: 0,
  }));

function ablate(results, without, endedEarly = false) {
  const whole = trials(results);
  const sides = Object.entries(without);
  const corrected = holm(sides.map(([, side]) => compare(whole, side).p));
  const removals = sides.map(([component, side], at) => ({
    component,
    draft: at,
    comparison: compare(whole, side, () => corrected[at]),
  }));
  const worths = worthOf(figuresOf(whole), removals, true);
  return { findings: worths.map(({ finding }) => finding), worths, ...adviceOn(worths, endedEarly) };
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
  ["had no pass to lose", "00000000", trials("00000000"), "undecided"],
  ["saves tokens", "11111111", trials("11111111", 1500), "saves_tokens"],
])("keeps a component that %s", (_why, whole, skills, finding) => {
  expect(ablate(whole, { skills })).toMatchObject({ findings: [finding], remove: null });
});

it("suggests nothing from an ablation that ended early", () => {
  expect(ablate("11111111", { skills: trials("11111111") }, true).remove).toBeNull();
});
