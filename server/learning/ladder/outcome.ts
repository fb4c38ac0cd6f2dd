import { oneLine } from "@/server/base/visible";
import { counted } from "@/server/receipt/figures";
import { formatShare } from "@/server/run/evals";
import { RUNS_AFTER } from "@/server/run/lessons";
import { ALPHA } from "../evals/statistics";

/** With fewer runs a rate says nothing, however common the failure was. */
const LEAST_RUNS = 5;
const NAMES_CHARACTERS = 200;

export interface Count {
  runs: number;
  /** Those of them that failed in the pattern's way. */
  failures: number;
  /** Of `failures`: a lesson's check stopped them. */
  caught: number;
  /** Of `failures`: only a model says so. */
  modelLabelled: number;
  /** They may be among `failures`: the rules cannot name the pattern, and nobody has labelled them. */
  unlabelled: number;
  otherFailures: number;
}

export interface Before extends Count {
  /** The failure kept to these, so their runs alone are counted. */
  contracts?: string[] | undefined;
}

type Rate = Pick<Count, "runs" | "failures">;

export interface Outcome {
  before: Before;
  /** Over the runs that started after the adoption, and had it. */
  after: Count;
  finding: "came_back" | "stayed_away" | "unlabelled" | "too_few";
  sentence: string;
}

export function outcomeOf(before: Before, after: Count): Outcome {
  const rates = `${rateOf(after)} with the lesson, against ${rateOf(before)} before`;
  const found = (finding: Outcome["finding"], sentence: string): Outcome => ({
    before,
    after,
    finding,
    sentence: [sentence, ...notesOn(before, after)].join(" "),
  });
  if (after.failures > 0) {
    const trend = isRarer(before, { ...after, failures: after.failures + after.unlabelled })
      ? "It is rarer than before."
      : after.runs < LEAST_RUNS
        ? "Too few runs to say whether it is rarer."
        : "It is not shown to be rarer.";
    return found("came_back", `It came back: ${rates}. ${trend}`);
  }
  if (after.unlabelled > 0) return found("unlabelled", `It may have come back: ${rates}.`);
  if (isRarer(before, after)) return found("stayed_away", `It has not come back: ${rates}.`);
  let runs = after.runs;
  while (runs <= RUNS_AFTER && !isRarer(before, { runs, failures: 0 })) runs++;
  const needed =
    runs > RUNS_AFTER ? "It was too rare before to show a fall." : `It takes ${runs} runs without the failure.`;
  return found("too_few", `Too few runs to say: ${rates}. ${needed}`);
}

function notesOn(before: Before, { caught, modelLabelled, unlabelled, otherFailures }: Count): string[] {
  const labelled = before.modelLabelled + modelLabelled;
  return [
    caught > 0 && `The adopted check caught ${caught}.`,
    unlabelled > 0 &&
      `The rules cannot tell ${counted(unlabelled, "later failure")} from this one: ask the labeller, or correct the diagnosis.`,
    // A check or a rule can turn the failure into another one, which is no cure.
    otherFailures > 0 && `${counted(otherFailures, "later run")} failed in another way.`,
    labelled > 0 && `This counts ${counted(labelled, "model-labelled failure")}.`,
    before.contracts && `Counted over runs of ${oneLine(before.contracts.join(", "), NAMES_CHARACTERS)}.`,
  ].filter((note) => typeof note === "string");
}

function rateOf({ runs, failures }: Rate): string {
  return runs === 0 ? "no run" : `${failures} of ${counted(runs, "run")} (${formatShare(failures / runs)})`;
}

function isRarer(before: Rate, after: Rate): boolean {
  return after.runs >= LEAST_RUNS && chanceOfSoFew(before, after) < ALPHA;
}

/** Fisher's exact test, on one side: the chance that no more of all the failures would fall among the later runs. */
export function chanceOfSoFew(before: Rate, after: Rate): number {
  const failures = before.failures + after.failures;
  const ways = logChoose(before.runs + after.runs, failures);
  let chance = 0;
  for (let later = Math.max(0, failures - before.runs); later <= after.failures; later++) {
    chance += Math.exp(logChoose(after.runs, later) + logChoose(before.runs, failures - later) - ways);
  }
  return chance;
}

function logChoose(from: number, taken: number): number {
  let total = 0;
  for (let at = 1; at <= taken; at++) total += Math.log((from - taken + at) / at);
  return total;
}
