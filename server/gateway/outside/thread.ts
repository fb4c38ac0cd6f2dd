import type { Worker } from "node:worker_threads";
import { messageOf } from "@/server/base/errors";
import { answerOf, startThread, type ThreadAnswer } from "@/server/machine/thread";

const MAX_START_SECONDS = 60;
const MAX_TASK_SECONDS = 3;

type Task = "condition" | "schema";

// One thread serves every run, a task at a time, because starting one costs far more than a task does.
let thread: Worker | undefined;
let queue: Promise<unknown> = Promise.resolve();

/** Runs a task of `thread/tasks.mjs`. One that overruns ends the thread, and the next starts another. */
export function onSharedThread<Result>(task: Task, input: unknown): Promise<ThreadAnswer<Result>> {
  const answer = queue
    .then(() => perform<Result>(task, input))
    .catch((error: unknown) => ({ ok: false as const, problem: `failed: ${messageOf(error)}` }));
  queue = answer;
  return answer;
}

async function perform<Result>(task: Task, input: unknown): Promise<ThreadAnswer<Result>> {
  if (!thread) {
    thread = startThread("server/gateway/outside/thread/tasks.mjs");
    const ready = await answerOf(thread, MAX_START_SECONDS);
    if (!ready.ok) return endThread(ready);
  }
  try {
    thread.ref();
    thread.postMessage({ task, input }, []);
    const answer = await answerOf<Result>(thread, MAX_TASK_SECONDS);
    return answer.ok ? answer : await endThread(answer);
  } finally {
    thread?.unref();
  }
}

async function endThread<Failure>(failure: Failure): Promise<Failure> {
  await thread?.terminate();
  thread = undefined;
  return failure;
}
