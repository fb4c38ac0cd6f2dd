import { BelayError } from "@/server/base/errors";
import type { Budget } from "@/server/contract/contract";
import { budgetBehind, writtenName, type RaisedBudget } from "./control";
import { REVIEW_WORDS } from "./follow-up";
import type { RunState } from "./state";

/** The option of `belay raise` for a budget. */
export function optionOf(budget: string): string {
  return `--${writtenName(budget).replaceAll("_", "-")}`;
}

/** The budget that a raise must name to reopen this run. Undefined when no raise can. */
export function reopeningBudget({
  outcomes,
  review,
  parent,
  contest,
  workflow,
}: Pick<RunState, "outcomes" | "review" | "parent" | "contest" | "workflow">): keyof Budget | undefined {
  const stop = outcomes.at(-1)?.stop;
  return stop && !review && !parent && !contest && !workflow ? budgetBehind(stop.reason) : undefined;
}

/** Refuses a raise that goes down, or that would leave a finished run as it is. */
export function requireRaisable(run: RunState, raised: RaisedBudget): void {
  const { runId, review, finished, contract } = run;
  const fork = `"belay fork ${runId}" goes on from its files.`;
  const needed = reopeningBudget(run);
  if (run.workflow) {
    const fix = 'Raise "budget" in its file, and run it again.';
    throw new BelayError(
      "conflict",
      `${runId} is a workflow, whose stages keep the shares that they were given. ${fix}`,
    );
  }
  if (review)
    throw new BelayError("conflict", `${runId} was ${REVIEW_WORDS[review.decision]} by ${review.by.name}. ${fork}`);
  if (run.contest) {
    throw new BelayError("conflict", `The candidates of ${runId} compete on the budget that they began with. ${fork}`);
  }
  if (finished && !needed) throw new BelayError("conflict", `${runId} has finished, and no budget ended it. ${fork}`);
  if (needed && raised[needed] === undefined) {
    const problem = `${runId} stopped on its budget of ${writtenName(needed)}`;
    throw new BelayError("bad_input", `${problem}. Raise that too, with ${optionOf(needed)}.`);
  }
  for (const budget of Object.keys(raised) as (keyof Budget)[]) {
    const [name, from, to = 0] = [writtenName(budget), contract.budget[budget], raised[budget]];
    if (from === undefined) throw new BelayError("bad_input", `${runId} has no limit on ${name}, so none to raise.`);
    if (to > from) continue;
    throw new BelayError(
      "bad_input",
      `The budget is "${name}: ${from}", and a budget only goes up. Give the new total, which must be above ${from}.`,
    );
  }
}
