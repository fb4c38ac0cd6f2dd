import { once } from "node:events";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { codeOf, messageOf } from "@/server/base/errors";
import { packageRoot } from "./package-root";

const MAX_HEAP_MEGABYTES = 512;

/** `problem` ends a sentence that starts with what the thread was doing. */
export type ThreadAnswer<Result> = { ok: true; result: Result } | { ok: false; problem: string };

/**
 * Runs a JavaScript file of the package on a thread of its own, where a parser or a regular expression that never ends
 * on hostile text can be stopped.
 */
export function startThread(file: string, input?: unknown): Worker {
  const thread = new Worker(join(packageRoot(), file), {
    workerData: input,
    execArgv: [],
    env: {},
    resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MEGABYTES },
  });
  // `once` reports the first error; a later one must not end the process.
  return thread.on("error", () => {});
}

/** The thread's next message. Rejects only when `signal` aborts. */
export async function answerOf<Result>(
  thread: Worker,
  seconds: number,
  signal?: AbortSignal,
): Promise<ThreadAnswer<Result>> {
  const limit = AbortSignal.timeout(seconds * 1000);
  try {
    const [result] = await once(thread, "message", { signal: signal ? AbortSignal.any([signal, limit]) : limit });
    return { ok: true, result: result as Result };
  } catch (error) {
    signal?.throwIfAborted();
    if (limit.aborted) return { ok: false, problem: `took over ${seconds} s` };
    const tooLarge = codeOf(error) === "ERR_WORKER_OUT_OF_MEMORY";
    return { ok: false, problem: `failed: ${tooLarge ? `it needs over ${MAX_HEAP_MEGABYTES} MB` : messageOf(error)}` };
  }
}
