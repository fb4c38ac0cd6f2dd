import type { Count } from "./outcome";
import type { PastRun } from "./past-runs";

/** A failure that has this many runs for each of its contracts belongs to those contracts. */
const RUNS_A_CONTRACT = 2;

/**
 * The patterns that a run is a case of. A model's other words for it do not undo what the rules saw, and a run that a
 * lesson's check stopped has done again what the lesson is against.
 */
export function patternsOf({ failure }: PastRun): string[] {
  if (!failure) return [];
  const { patternKey, labelledBy, byRules, caughtFor } = failure;
  return [patternKey, ...(labelledBy === "model" ? [byRules] : []), ...caughtFor];
}

/** `all` shows how the rules see the pattern's runs, where only labels name it. */
export function countOf(patternKey: string, runs: PastRun[], all: PastRun[]): Count {
  const members = all.flatMap(({ failure }) => (failure?.patternKey === patternKey ? failure : []));
  const isNamedByRules = members.some(({ byRules }) => byRules === patternKey);
  const lookAlikes = new Set(isNamedByRules ? [] : members.map(({ byRules }) => byRules));
  const count = { runs: runs.length, failures: 0, caught: 0, modelLabelled: 0, unlabelled: 0, otherFailures: 0 };
  for (const run of runs) {
    if (!run.failure) continue;
    const { labelledBy, byRules, caughtFor } = run.failure;
    if (patternsOf(run).includes(patternKey)) {
      count.failures++;
      if (caughtFor.includes(patternKey)) count.caught++;
      else if (labelledBy === "model" && run.failure.patternKey === patternKey) count.modelLabelled++;
    } else if (labelledBy === "rules" && lookAlikes.has(byRules)) count.unlabelled++;
    else count.otherFailures++;
  }
  return count;
}

/** The few contracts that a failure keeps to, if it does. Runs of others would show it gone, and never had it. */
export function contractsWith(patternKey: string, runs: PastRun[]): string[] | undefined {
  const failed = runs.filter((run) => patternsOf(run).includes(patternKey));
  const names = [...new Set(failed.map(({ name }) => name))].toSorted();
  return names.length > 0 && failed.length >= RUNS_A_CONTRACT * names.length ? names : undefined;
}
