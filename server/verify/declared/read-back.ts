import { setTimeout as sleep } from "node:timers/promises";
import type { ReadBack } from "@/server/contract/kinds/read-back";
import type { Reach } from "@/server/outbound/way";
import type { DeclaredContext, Finding } from "./context";
import { Concluded } from "./findings";
import type { NoReply } from "./get";
import { withReach } from "./reach";
import { onThread } from "./thread";

/** `data` is what the condition reads, and `shown` says it to a person. */
export type Answer = NoReply | { data: object; shown: string };

/** Asks until the condition holds or the time is up. */
export async function readBack(
  check: ReadBack,
  context: DeclaredContext,
  { redact, ask }: { redact: (text: string) => string; ask: (reach: Reach) => Promise<Answer> },
): Promise<Finding> {
  try {
    const { status, reason, findings } = await withReach(check, context, (reach) =>
      poll(check, () => ask(reach), context.signal),
    );
    return {
      status,
      reason: reason && redact(reason),
      findings: findings?.map((line) => redact(line)),
    };
  } catch (error) {
    throw error instanceof Concluded ? new Concluded(error.status, redact(error.message)) : error;
  }
}

async function poll(check: ReadBack, ask: () => Promise<Answer>, signal: AbortSignal): Promise<Finding> {
  const deadline = Date.now() + check.withinMs;
  for (let tries = 1; ; tries++) {
    const answer = await ask();
    const finding = await weigh(answer, check, signal);
    if (finding.status === "passed" || ("problem" in answer && answer.lasting) || Date.now() >= deadline) {
      return tries === 1
        ? finding
        : { ...finding, findings: [...(finding.findings ?? []), `Belay asked ${tries} times.`] };
    }
    await sleep(Math.min(check.everyMs, deadline - Date.now()), undefined, { signal });
  }
}

async function weigh(answer: Answer, { condition, target }: ReadBack, signal: AbortSignal): Promise<Finding> {
  if ("problem" in answer) {
    // What runs in the sandbox is the agent's work. An outside host that is down is not.
    return {
      status: target === "sandbox" ? "failed" : "no_evidence",
      reason: `Belay got no answer: ${answer.problem}.`,
    };
  }
  const work = { doing: "Evaluating the condition", signal };
  const { holds, error } = await onThread<{ holds: boolean; error?: string }>(
    "condition",
    { condition, data: answer.data },
    work,
  );
  if (holds) return { status: "passed", findings: [answer.shown] };
  return {
    status: "failed",
    reason: `${condition} does not hold.${error ? ` ${error}.` : ""}`,
    findings: [answer.shown],
  };
}
