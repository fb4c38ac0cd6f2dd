import { answerOf, startThread } from "@/server/machine/thread";
import { Concluded } from "./findings";

const MAX_THREAD_SECONDS = 60;

/** Runs a file of `thread/` on a thread of its own. `doing` starts the sentence that says why it gave no answer. */
export async function onThread<Result>(
  task: "condition" | "outline" | "query" | "schema",
  input: unknown,
  { doing, signal }: { doing: string; signal: AbortSignal },
): Promise<Result> {
  const thread = startThread(`server/verify/declared/thread/${task}.mjs`, input);
  try {
    const answer = await answerOf<Result>(thread, MAX_THREAD_SECONDS, signal);
    if (!answer.ok) throw new Concluded("no_evidence", `${doing} ${answer.problem}.`);
    return answer.result;
  } finally {
    await thread.terminate();
  }
}
