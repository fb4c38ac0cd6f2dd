import { once } from "node:events";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { codeOf, messageOf } from "@/server/base/errors";
import { packageRoot } from "@/server/machine/package-root";
import { Concluded } from "./findings";

const MAX_THREAD_SECONDS = 60;
const MAX_HEAP_MEGABYTES = 512;

/**
 * Runs a file of `thread/` on a thread of its own, where a parser or a regular expression that never ends on hostile
 * text can be stopped. `doing` starts the sentence that then says so.
 */
export async function onThread<Result>(
  task: "condition" | "outline" | "query" | "schema",
  input: unknown,
  { doing, signal }: { doing: string; signal: AbortSignal },
): Promise<Result> {
  const thread = new Worker(join(packageRoot(), "server/verify/declared/thread", `${task}.mjs`), {
    workerData: input,
    execArgv: [],
    env: {},
    resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MEGABYTES },
  });
  // `once` reports the first error; a later one must not end the process.
  thread.on("error", () => {});
  const limit = AbortSignal.timeout(MAX_THREAD_SECONDS * 1000);
  try {
    const [result] = await once(thread, "message", { signal: AbortSignal.any([signal, limit]) });
    return result as Result;
  } catch (error) {
    signal.throwIfAborted();
    if (limit.aborted) throw new Concluded("no_evidence", `${doing} took over ${MAX_THREAD_SECONDS} s.`);
    const tooLarge = codeOf(error) === "ERR_WORKER_OUT_OF_MEMORY";
    throw new Concluded(
      "no_evidence",
      `${doing} failed: ${tooLarge ? `it needs over ${MAX_HEAP_MEGABYTES} MB` : messageOf(error)}.`,
    );
  } finally {
    await thread.terminate();
  }
}
