import { isCancel, select, text } from "@clack/prompts";
import type { ApprovalRequest } from "@/server/run/records";
import { heldCallText } from "./approval-text";
import type { Api } from "./connect";
import { tell } from "./output";

const RECHECK_MS = 1000;

type Answer = { decision: "approve" | "deny"; reason?: string };

/** Asks for one approval in the terminal. False when the person leaves it for later. */
export async function askInPlace(
  api: Api,
  runId: string,
  request: Omit<ApprovalRequest, "digest">,
  stop: AbortSignal,
): Promise<boolean> {
  tell(`\n${heldCallText(request, process.stderr)}`);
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
    const answer = await prompt(request.tool, AbortSignal.any([stop, answeredElsewhere.signal]));
    if (!answer) return answeredElsewhere.signal.aborted;
    if (await isPending()) await api.approvals.decide.mutate({ id: request.id, ...answer });
    else tell("Someone else answered first.");
    return true;
  } finally {
    clearInterval(watch);
  }
}

async function prompt(tool: string, signal: AbortSignal): Promise<Answer | undefined> {
  const where = { signal, output: process.stderr };
  const choice = await select({
    ...where,
    message: `Let ${tool} go ahead?`,
    // A stray Enter must not approve.
    initialValue: "later",
    options: [
      { value: "approve", label: "Approve" },
      { value: "deny", label: "Deny" },
      { value: "later", label: "Decide later" },
    ],
  });
  if (choice !== "deny") return choice === "approve" ? { decision: "approve" } : undefined;
  const reason = await text({
    ...where,
    message: "Why? The agent is told.",
    validate: (value) => (value?.trim() ? undefined : "Give a reason."),
  });
  return isCancel(reason) ? undefined : { decision: "deny", reason };
}
