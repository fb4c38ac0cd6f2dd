import { measuredAttempts } from "./attempts";
import type { Stop } from "./records";
import { recoveryOf, type Condition, type RecoveryFields } from "./recovery";
import type { RunState, Verification } from "./state";
import { howToRaise } from "./stops";

const SAME_FAILURES_TO_WARN = 2;

/** Why another attempt is not worth making. A person who has spoken since the last one gets it anyway. */
export function futility(run: RunState): Stop | undefined {
  if (run.recovery.heardAfter === run.verifications.length) return undefined;
  const limit = run.contract.budget.stalledAttempts;
  const stalled =
    limit === undefined
      ? 0
      : measuredAttempts(run)
          .toReversed()
          .findIndex(({ improved }) => improved);
  if (limit !== undefined && stalled >= limit) {
    const detail = `${stalled} ${stalled === 1 ? "attempt" : "attempts in a row"} did not beat the best one, and the budget is "stalled_attempts: ${limit}". ${howToRaise(run, "stalledAttempts")}`;
    return { reason: "stalled", detail };
  }
  const times = sameFailures(run);
  if (times <= SAME_FAILURES_TO_WARN) return undefined;
  const detail = `The same files failed verification in the same way ${times} times, although the agent was warned. Give it what it lacks in the contract, or try another model.`;
  return { reason: "repeating", detail };
}

/** What the next attempt is a remedy for, and what it has that the last one lacked. */
export function handOver(run: RunState): RecoveryFields {
  const failed = run.verifications.at(-1);
  if (!failed) return {};
  const changed: Condition[] = [
    { condition: "context", detail: `a new conversation, with the evidence of attempt ${failed.attempt}` },
  ];
  if (failed.tree !== (run.verifications.at(-2)?.tree ?? run.base.tree)) {
    changed.push({ condition: "files", detail: `as attempt ${failed.attempt} left them` });
  }
  if (run.recovery.heardAfter === run.verifications.length)
    changed.push({ condition: "answer", detail: "from a person" });
  return { recovery: recoveryOf(sameFailures(run) >= SAME_FAILURES_TO_WARN ? "repeating" : "failed_check"), changed };
}

/** How often the last failure has come on the same files, since a person or an effect could last have changed anything. */
function sameFailures({ verifications, recovery }: RunState): number {
  const failures = verifications.slice(Math.max(recovery.heardAfter, recovery.effectAfter)).map(failureIn);
  return failures.filter((failure) => failure === failures.at(-1)).length;
}

function failureIn({ tree, checks, rulings }: Verification): string {
  return JSON.stringify([
    tree,
    checks.map(({ name, status, tests, hidden }) => [name, status, hidden ? null : tests]),
    rulings.map(({ sentence, decision }) => [sentence, decision]),
  ]);
}
