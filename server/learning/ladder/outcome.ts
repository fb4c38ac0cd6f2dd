import { counted } from "@/server/receipt/figures";
import { formatShare } from "@/server/run/evals";
import { RUNS_AFTER } from "@/server/run/lessons";
import { ALPHA } from "../evals/statistics";

/** With fewer runs a rate says nothing, however common the failure was. */
const LEAST_RUNS = 5;

export interface Count {
  runs: number;
  /** Those of them that failed in the pattern's way. */
  failures: number;
  otherFailures: number;
}

type Rate = Pick<Count, "runs" | "failures">;

export interface Outcome {
  before: Count;
  /** Over the runs that started after the adoption, and had it. */
  after: Count;
  finding: "came_back" | "stayed_away" | "too_few";
  sentence: string;
}

export function outcomeOf(before: Count, after: Count): Outcome {
  const rates = `${rateOf(after)} with the lesson, against ${rateOf(before)} before`;
  // A check or a rule can turn the failure into another one, which is no cure.
  const others = after.otherFailures > 0 ? ` ${counted(after.otherFailures, "later run")} failed in another way.` : "";
  const found = (finding: Outcome["finding"], sentence: string): Outcome => ({
    before,
    after,
    finding,
    sentence: sentence + others,
  });
  if (after.failures > 0) {
    const trend = isRarer(before, after)
      ? "It is rarer than before."
      : after.runs < LEAST_RUNS
        ? "Too few runs to say whether it is rarer."
        : "It is not shown to be rarer.";
    return found("came_back", `It came back: ${rates}. ${trend}`);
  }
  if (isRarer(before, after)) return found("stayed_away", `It has not come back: ${rates}.`);
  let runs = after.runs;
  while (runs <= RUNS_AFTER && !isRarer(before, { runs, failures: 0 })) runs++;
  const needed =
    runs > RUNS_AFTER ? "It was too rare before to show a fall." : `It takes ${runs} runs without the failure.`;
  return found("too_few", `Too few runs to say: ${rates}. ${needed}`);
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
