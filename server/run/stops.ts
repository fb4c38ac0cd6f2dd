import { MINUTE_MS } from "@/server/base/durations";
import { idleLimitMs } from "@/server/contract/agent";
import { turnsUsed } from "./children";
import { remainingUsd } from "./fold-spend";
import { optionOf } from "./raise";
import type { Actor, Stop } from "./records";
import type { RunState } from "./state";
import type { CommandOutcome } from "./values";

type BudgetName = Extract<Stop["reason"], "attempts" | "turns" | "minutes" | "usd">;

export function howToRaise({ runId }: Pick<RunState, "runId">, budget: string): string {
  return `Go on with "belay raise ${runId} ${optionOf(budget)} N".`;
}

export function budgetStop(run: RunState, budget: BudgetName): Stop {
  const clause = `"${budget}: ${run.contract.budget[budget]}"`;
  const detail = run.parent
    ? `The ${run.parent.role}'s budget ${clause} is used up.`
    : `The budget ${clause} is used up. ${howToRaise(run, budget)}`;
  return { reason: budget, detail };
}

export function deletionStop(
  { runId, contract, parent }: Pick<RunState, "runId" | "contract"> & Partial<Pick<RunState, "parent">>,
  deleted: number,
): Stop | null {
  const limit = contract.budget.deletedFiles;
  if (limit === undefined || deleted <= limit) return null;
  const detail = `${deleted} ${deleted === 1 ? "file was" : "files were"} deleted, and the budget is "deleted_files: ${limit}".`;
  return { reason: "deleted_files", detail: parent ? detail : `${detail} ${howToRaise({ runId }, "deletedFiles")}` };
}

export function cancelStop({ by, reason }: { by: Actor; reason?: string | undefined }): Stop {
  return { reason: "cancelled", detail: `Cancelled by ${by.name}${reason ? `: ${reason}` : "."}` };
}

export function silenceStop({ contract }: Pick<RunState, "contract">): Stop {
  const seconds = Math.round(idleLimitMs(contract.agent) / 100) / 10;
  const detail = `The agent showed no sign of life for ${seconds} s. If it needs longer, raise "agent.idle_timeout" in a fork.`;
  return { reason: "agent_silent", detail };
}

export function remainingMs(run: RunState): number {
  return run.contract.budget.minutes * MINUTE_MS - run.activeMs;
}

/** The budget that forbids another model request, if one does. */
export function exceededBudget(run: RunState): Stop | undefined {
  const { turns } = run.contract.budget;
  if (turnsUsed(run) >= turns) return budgetStop(run, "turns");
  if (remainingUsd(run) <= 0) return budgetStop(run, "usd");
  return undefined;
}

export function succeeded(outcome: CommandOutcome): boolean {
  return outcome.exitCode === 0 && !outcome.timedOut;
}

/** How a command ended, to follow its name in a sentence. */
export function endingOf(outcome: CommandOutcome): string {
  if (outcome.breach) return `was ended at the sandbox's limit on ${outcome.breach.limit}`;
  if (outcome.timedOut) return `timed out after ${Math.round(outcome.durationMs / 1000)} s`;
  if (outcome.exitCode === null) return `was ended by ${outcome.signal ?? "a signal"}`;
  return `exited with code ${outcome.exitCode}`;
}

const MAX_CAUSE_CHARACTERS = 200;

/** The line of a failed command's output that most likely names the cause. */
function causeIn(output: string): string | undefined {
  const lines = output.split(/[\r\n]+/).filter((line) => line.trim() !== "");
  // npm's first error lines are a bare code or blank, and its last one is the path of a log.
  const telling = lines.find(
    (line) => /error|fatal|not found|denied/i.test(line) && !/^npm error\s*(code \S+)?$/.test(line),
  );
  const line = (telling ?? lines.at(-1))?.trim();
  return line && Array.from(line).slice(0, MAX_CAUSE_CHARACTERS).join("");
}

export function setupFailure(outcome: CommandOutcome): string {
  const cause = outcome.breach?.detail ?? causeIn(outcome.output);
  return `workspace.setup ${endingOf(outcome)}${cause ? ` (${cause})` : ""}`;
}
