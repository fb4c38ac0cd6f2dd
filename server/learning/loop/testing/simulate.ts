import { DEFAULT_LOOKS, DEFAULT_LOOP_TRIALS, DEFAULT_PROPOSALS, DEFAULT_ROUNDS } from "@/server/run/improvements";
import type { Split } from "@/server/run/trial";
import { decideHeldIn, decideHeldOut, stopAfter, weigh, type Observed, type Weighed } from "../decide";

const FAULTS = 0.02;

/** A case's chance of passing under a proposal, from its chance under the baseline. */
export type Effect = (chance: number, split: Split, random: () => number) => number;

export interface World {
  cases: Record<Split, number>;
  trials?: number;
  /** The share of a proposal's failures that end as faults instead. */
  loses?: number;
  /** Of the loop's nth proposal, from 0. */
  effectOf(nth: number): Effect;
}

/** Whole loops with the default budget. Only the trials are drawn: every decision is the product's. */
export function acceptedProposals(world: World, seed: number): number[] {
  const { trials = DEFAULT_LOOP_TRIALS, loses = 0 } = world;
  const budget = { rounds: DEFAULT_ROUNDS, looks: DEFAULT_LOOKS };
  const random = seeded(seed);
  // Most cases are nearly always passed or nearly always failed, and half pass on average.
  const draw = (length: number): number[] => Array.from({ length }, () => Math.sin((random() * Math.PI) / 2) ** 2);
  const chances = { held_in: draw(world.cases.held_in), held_out: draw(world.cases.held_out) };
  const run = (side: number[], lost = 0): Observed[] =>
    side.flatMap((chance, place) =>
      Array.from({ length: trials }, () => {
        const passes = random() < chance;
        const state = random() < (passes ? FAULTS : FAULTS + lost) ? "fault" : passes ? "passed" : "failed";
        return { caseKey: `${place}`, state, runId: null, usd: 0, tokens: 0, activeMs: 0 };
      }),
    );
  const measure = (split: Split, proposals: number[]): Weighed[] => {
    const baseline = run(chances[split]);
    const under = (nth: number): number[] => chances[split].map((each) => world.effectOf(nth)(each, split, random));
    return proposals.map((nth) => weigh(baseline, run(under(nth), loses)));
  };

  for (let [rounds, looks] = [1, 0]; ; rounds++) {
    const made = Array.from({ length: DEFAULT_PROPOSALS }, (_none, place) => (rounds - 1) * DEFAULT_PROPOSALS + place);
    const screened = decideHeldIn(measure("held_in", made), budget.looks - looks);
    const chosen = made.filter((_nth, place) => screened[place]!.status === "evaluating");
    const decided = measure("held_out", chosen).map((each) => decideHeldOut(each, budget.looks));
    const accepted = chosen.filter((_nth, place) => decided[place]!.status === "accepted");
    looks += chosen.length;
    if (stopAfter({ rounds, looks, accepted: accepted.length }, budget)) return accepted;
  }
}

/** A counter through MurmurHash3's finaliser, so that neighbouring seeds give unrelated draws. */
function seeded(seed: number): () => number {
  const mix = (value: number): number => {
    const once = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
    const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
    return (twice ^ (twice >>> 16)) >>> 0;
  };
  let counter = mix(seed + 1);
  return () => mix((counter = (counter + 0x9e3779b9) | 0)) / 2 ** 32;
}
