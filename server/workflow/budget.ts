import { MINUTE_MS } from "@/server/base/durations";
import type { Budget } from "@/server/contract/contract";
import type { Stop } from "@/server/run/records";
import { remainingMs } from "@/server/run/stops";
import { stageNamed } from "./definition";
import type { Held } from "./events";
import type { WorkflowRun } from "./moves";
import { pinOf } from "./state";

const MICROS = 1e6;

export type Allowance = { budget: Budget; held: Held } | { stop: Stop } | "later";

/** The budget of the workflow that leaves no room for another agent. */
export function spentBudget(run: WorkflowRun): Stop | undefined {
  const { usd, turns } = unspent(run);
  if (turns < 1) return budgetStop(run, "turns");
  return usd * MICROS < 1 ? budgetStop(run, "usd") : outOfTime(run);
}

export function outOfTime(run: WorkflowRun): Stop | undefined {
  return remainingMs(run) <= 0 ? budgetStop(run, "minutes") : undefined;
}

export function minutesFor(run: WorkflowRun, own: Budget): number {
  return Math.min(own.minutes, Math.ceil(remainingMs(run)) / MINUTE_MS);
}

/**
 * What one run of a stage may use. All of it is set aside until that run reports, so runs side by side cannot pass
 * the workflow's budget together. `rivals` is how many runs want to start now, with this one.
 */
export function allowanceFor(run: WorkflowRun, name: string, rivals: number): Allowance {
  const { workflow } = run;
  const stage = stageNamed(workflow.definition, name);
  const { contract, judge, entrants } = pinOf(workflow, name).terms;
  const hasAgent = stage.kind === "contract" && !stage.checksOnly;
  const holds = workflow.rounds
    .flatMap(({ tasks }) => tasks)
    .flatMap(({ runId, held }) => (runId !== undefined && held && !workflow.results[runId] ? [held] : []));
  const late = outOfTime(run);
  if (late) return { stop: late };

  const budget = { ...contract.budget, minutes: minutesFor(run, contract.budget) };
  const held = { usd: 0, turns: 0 };
  // Each candidate of `best_of` has the turns whole.
  const units = { usd: 1 / MICROS, turns: entrants?.length ?? 1 };
  for (const kind of ["turns", "usd"] as const) {
    const left = unspent(run)[kind];
    if (left === Infinity || !(hasAgent || (kind === "usd" && judge))) continue;
    const holders = holds.filter((each) => each[kind] > 0);
    const free = holders.reduce((rest, each) => rest - each[kind], left);
    const own = (contract.budget[kind] ?? Infinity) * (kind === "turns" ? units.turns : 1);
    const share = Math.min(own, Math.max(free / rivals, Math.min(free, units[kind])));
    const whole = Math.floor(share / units[kind] + 1e-6);
    // Others will give back what they do not use, which is better than a start with the crumbs.
    const isCrumbs = whole < 1 || share < Math.min(own, left / (holders.length + rivals)) / 2;
    if (isCrumbs && holders.length > 0) return "later";
    if (whole < 1) return { stop: budgetStop(run, kind) };
    budget[kind] = kind === "usd" ? whole / MICROS : whole;
    held[kind] = kind === "usd" ? whole / MICROS : whole * units.turns;
  }
  return { budget, held };
}

function unspent({ workflow, family }: WorkflowRun): Held {
  const { usd = Infinity, turns = Infinity } = workflow.definition.budget;
  return { usd: usd - family.spentUsd, turns: turns - family.turns };
}

function budgetStop({ contract }: WorkflowRun, reason: "usd" | "turns" | "minutes"): Stop {
  return { reason, detail: `The workflow's budget "${reason}: ${contract.budget[reason]}" is used up.` };
}
