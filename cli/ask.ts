import { confirm, isCancel, select, text } from "@clack/prompts";
import { messageOf } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import { standingOf, type ApprovalSentence } from "@/server/receipt/approval-sentences";
import { whyNotApprove } from "@/server/run/approvals";
import type { ApprovalRequest } from "@/server/run/records";
import { approvalText } from "./approval-text";
import type { Api } from "./connect";
import { httpStatusOf } from "./exit";
import { tell } from "./output";

const RECHECK_MS = 1000;
const MAX_REASON_CHARACTERS = 4000;

type Answer = { decision: "approve" | "deny"; reason?: string };

/** Asks for one approval in the terminal. False when the person leaves it for later. */
export async function askInPlace(
  api: Api,
  runId: string,
  request: ApprovalRequest,
  stop: AbortSignal,
): Promise<boolean> {
  const barred = whyNotApprove(request, (await api.me.query()).actor);
  tell(`\n${approvalText(request, process.stderr)}${barred ? `\n\n${barred}` : ""}`);
  const answeredElsewhere = new AbortController();
  const isPending = async (): Promise<boolean> =>
    (await api.runs.get.query({ runId })).pendingApprovals.some(({ id }) => id === request.id);
  const watch = setInterval(() => {
    // If the server cannot be asked, the prompt closes and the next request reports why.
    void isPending()
      .catch(() => false)
      .then((pending) => pending || answeredElsewhere.abort());
  }, RECHECK_MS);
  try {
    const answer = await prompt(request, !barred, AbortSignal.any([stop, answeredElsewhere.signal]));
    if (!answer) return answeredElsewhere.signal.aborted;
    await api.approvals.decide.mutate({ id: request.id, digest: request.digest, ...answer }).catch((error: unknown) => {
      if (httpStatusOf(error) !== 409) throw error;
      tell(oneLine(messageOf(error)));
    });
    return true;
  } finally {
    clearInterval(watch);
  }
}

async function prompt(
  { kind, tool }: ApprovalRequest,
  mayApprove: boolean,
  signal: AbortSignal,
): Promise<Answer | undefined> {
  const where = { signal, output: process.stderr };
  const isQuestion = kind === "question";
  const choice = await select<Answer["decision"] | "later">({
    ...where,
    message: isQuestion ? "Answer the agent?" : `Let ${kind === "gate" ? "the workflow" : oneLine(tool)} go ahead?`,
    // A stray Enter must not approve.
    initialValue: "later",
    options: [
      ...(mayApprove ? [{ value: "approve" as const, label: isQuestion ? "Answer" : "Approve" }] : []),
      { value: "deny", label: isQuestion ? "Decline" : "Deny" },
      { value: "later", label: "Decide later" },
    ],
  });
  if (isCancel(choice) || choice === "later") return undefined;
  if (choice === "approve" && !isQuestion) return { decision: choice };
  const reason = await text({
    ...where,
    message: choice === "approve" ? "Your answer" : "Why? The agent is told.",
    validate: (value = "") =>
      value.trim() === "" || value.length > MAX_REASON_CHARACTERS ? "Write 1 to 4,000 characters." : undefined,
  });
  return isCancel(reason) ? undefined : { decision: choice, reason };
}

/** True only when the person approves every one. */
export async function askAboutSentences(sentences: ApprovalSentence[]): Promise<boolean> {
  for (const sentence of sentences) {
    tell(`\n${oneLine(standingOf(sentence))}`);
    const message = `Approve: ${oneLine(sentence.text)}`;
    if ((await confirm({ output: process.stderr, message, initialValue: false })) !== true) return false;
  }
  return true;
}
