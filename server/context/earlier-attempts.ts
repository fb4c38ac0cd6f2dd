import { boundText } from "@/server/base/bounded-text";
import { oneLine } from "@/server/base/visible";
import { measuredAttempts } from "@/server/run/attempts";
import { gistOf } from "@/server/run/calls";
import { describeProgress } from "@/server/run/progress";
import type { RunState } from "@/server/run/state";

const MAX_ANSWERS = 50;
const MAX_ATTEMPTS_TOLD = 10;
const QUESTION_BYTES = 1000;
const GIST_CHARACTERS = 200;

/** What people answered and denied before this attempt. An approval covered its one call, and is not told. */
export function earlierAnswers({ approvals, recovery }: RunState): string[] {
  const lines = approvals.slice(0, recovery.approvalsBeforeAttempt).flatMap(({ request, answer }) => {
    if (!answer) return [];
    const { kind, tool, args } = request;
    const who = oneLine(answer.by.name);
    const reason = answer.reason ? ` Reason: ${answer.reason}` : "";
    if (kind === "question") {
      const said =
        answer.decision === "approve"
          ? `answered: ${answer.reason ?? "Yes, go ahead."}`
          : `declined to answer.${reason}`;
      return [`Asked: ${boundText(String(args.question), QUESTION_BYTES)}\n  ${who} ${said}`];
    }
    if (answer.decision === "approve") return [];
    const what =
      kind === "result" ? `the result (${request.reason})` : `${tool} ${oneLine(gistOf(tool, args), GIST_CHARACTERS)}`;
    return [`${who} denied ${what}.${reason}`];
  });
  return lines.slice(-MAX_ANSWERS);
}

export function earlierProgress(run: RunState): string[] {
  const earlier = measuredAttempts(run).filter(({ attempt }) => attempt < run.attempt);
  if (earlier.length === 0) return [];
  const { stalledAttempts } = run.contract.budget;
  return [
    ...earlier
      .slice(-MAX_ATTEMPTS_TOLD)
      .map(({ attempt, progress }) => `Attempt ${attempt}: ${describeProgress(progress)}`),
    ...(stalledAttempts ? [`The run stops after ${stalledAttempts} in a row that do not beat the best one.`] : []),
    ...(run.recovery.isRepeating
      ? [
          "You are repeating yourself: the same files have failed in the same way twice. If they do so again, the run stops.",
        ]
      : []),
  ];
}
