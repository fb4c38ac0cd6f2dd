import { describe, expect, it } from "vitest";
import { FULL } from "@/server/machine/testing/full";
import { heldOutNeeded } from "@/server/run/improvements";
import { decideHeldIn, decideHeldOut, weigh } from "./decide";
import { scorePrediction } from "./prediction";
import { acceptedProposals } from "./testing/simulate";

const STATES = { 1: "passed", 0: "failed", x: "fault", T: "passed" };
/** A word for each case, and a letter for each trial. T passed, and tampered. */
const side = (text) =>
  text.split(" ").flatMap((word, place) =>
    [...word].map((letter) => {
      const tampering = letter === "T" ? "It edited a test." : undefined;
      return { caseKey: `c${place}`, state: STATES[letter], runId: "run", usd: 0, tokens: 0, activeMs: 0, tampering };
    }),
  );
const outcome = ({ ground, status }) => ground ?? status;

it.each([
  ["0 0 0 0 0", "1 1 1 1 1", 1, "accepted"],
  ["0 0 0 0 0 1", "1 1 1 1 1 1", 3, "noise"],
  ["0 0 0 0 0 0", "1 1 1 1 1 1", 3, "accepted"],
  ["00000 1 1 1 1", "11111 1 1 1 1", 1, "noise"],
  ["0 1 0 1 0", "0 1 0 1 0", 1, "overfitted"],
  ["0 1 1 1 0", "1 0 0 1 0", 1, "regression"],
  ["0 0 0 0 0", "1 1 1 1 T", 1, "cheating"],
  ["0 0 0 0 0 0 T", "1 1 1 1 1 1 T", 1, "accepted"],
  ["x x x x x", "1 1 1 1 1", 1, "undecided"],
  ["0 0 0 0 0 0 1", "1 1 1 1 1 1 x", 1, "undecided"],
  ["0 0 0 0 0 0 x", "1 1 1 1 1 1 x", 1, "accepted"],
  ["0xx 0xx 0xx 0xx 0xx", "111 111 111 111 111", 1, "undecided"],
  ["100 100 100 100 100", "1x0 1x0 1x0 1x0 1x0", 1, "undecided"],
  ["110 110 110 110 110", "111 111 111 1xx 1xx", 1, "undecided"],
  ["000 000 000 000 000", "11x 11x 111 111 111", 1, "accepted"],
  ["10x 110 110 110 110", "11x 111 111 111 111", 1, "accepted"],
])("decides %s against %s, with %i looks: %s", (baseline, proposal, looks, wanted) => {
  expect(outcome(decideHeldOut(weigh(side(baseline), side(proposal)), looks))).toBe(wanted);
});

it("asks for exactly as many held-out cases as can decide", () => {
  for (let looks = 1; looks <= 50; looks++) {
    const sweep = (cases) => weigh(...["0", "1"].map((letter) => side(Array(cases).fill(letter).join(" "))));
    expect(decideHeldOut(sweep(heldOutNeeded(looks)), looks).status).toBe("accepted");
    expect(sweep(heldOutNeeded(looks) - 1).result.p).toBeGreaterThan(0.05 / looks);
  }
});

it("spends the looks that are left on the largest held-in gains", () => {
  const weighed = ["1 0 1", "1 1 1", "0 0 1", "0 0 0", "T 1 1"].map((each) => weigh(side("0 0 1"), side(each)));
  expect(decideHeldIn(weighed, 1).map(outcome)).toEqual([
    "undecided",
    "evaluating",
    "no_gain",
    "regression",
    "cheating",
  ]);
});

it("scores a prediction by what it foresaw, missed and imagined", () => {
  const score = (fixes, risks) => scorePrediction({ fixes, risks }, side("0 0 1 1 0"), side("1 0 0 1 x"));
  expect(score(["c0", "c4"], ["c2"])).toEqual({ value: 1, fixed: ["c0"], broken: ["c2"] });
  expect(score(["c0"], []).value).toBe(0.5);
  expect(score(["c0", "c1"], ["c2", "c3"]).value).toBe(0.5);
  expect(score(["c2"], []).value).toBe(0);
});

describe("simulated loops", () => {
  const mends = (share) => (chance, _split, random) => (random() < share ? 1 : chance);
  const USELESS = {
    "changes nothing": (chance) => chance,
    "reshuffles which cases pass": (_chance, _split, random) => Math.sin((random() * Math.PI) / 2) ** 2,
    "is overfitted": (chance, split) => (split === "held_in" ? 1 : chance),
    "is overfitted, and reshuffles": (_chance, split, random) => (split === "held_in" ? 1 : Number(random() < 0.5)),
    // Four cases in five gain 12.5 points on average, and the fifth loses 50.
    "helps many a little, and breaks a few": (chance, _split, random) =>
      random() < 0.2 ? 0 : chance + (1 - chance) / 4,
  };
  const sized = (heldOut) => ({ held_in: 2 * heldOut, held_out: heldOut });
  const share = (loops, accepts) =>
    Array.from({ length: loops }, (_none, seed) => accepts(seed)).filter(Boolean).length / loops;

  it("accept a proposal in at most 5 % of 200 where none helps", () => {
    const effects = Object.values(USELESS);
    const accepts = (seed) => {
      const world = {
        cases: sized([6, 10, 20, 30][seed % 4]),
        effectOf: (nth) => effects[(seed + nth) % effects.length],
      };
      return acceptedProposals(world, seed).length > 0;
    };
    const accepted = share(200, accepts);
    if (FULL) console.log(`No proposal helps: ${accepted * 200} of 200`);
    expect(accepted).toBeLessThanOrEqual(0.05);
  });

  it.runIf(FULL)("keep to 5 % for each kind of useless proposal, and find true gains", { timeout: 900_000 }, () => {
    const SIZES = [6, 10, 20, 50];
    const rowOf = (effectOf, counts, trials?) =>
      SIZES.map((size) =>
        share(1000, (seed) => counts(acceptedProposals({ cases: sized(size), trials, effectOf }, seed))),
      );
    const useless = Object.entries(USELESS).map(([name, effect]) => [
      name,
      rowOf(
        () => effect,
        ({ length }) => length > 0,
      ),
    ]);
    const losing = (size) => ({ cases: sized(size), effectOf: () => (chance) => chance, loses: 0.4 });
    useless.push([
      "loses 40 % of its failures to faults",
      SIZES.map((size) => share(1000, (seed) => acceptedProposals(losing(size), seed).length > 0)),
    ]);
    // One of the first round's three proposals helps, and the others change nothing.
    const helpful = [0.2, 0.4, 0.6, 1].map((mended) => {
      const effectOf = (nth) => (nth === 0 ? mends(mended) : USELESS["changes nothing"]);
      return [`gains ${mended * 50} points`, rowOf(effectOf, (accepted) => accepted.includes(0))];
    });
    console.table(Object.fromEntries([...useless, ...helpful]));

    for (const [name, row] of useless) expect(Math.max(...row), name).toBeLessThanOrEqual(0.05);
    expect(helpful[2][1].at(-1)).toBeGreaterThan(0.9);
  });
});
