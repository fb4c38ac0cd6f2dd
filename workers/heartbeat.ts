import { hostname } from "node:os";
import { messageOf } from "@/server/base/errors";
import { isOutage } from "@/server/base/outage";
import type { Engine } from "@/server/engine/perform";
import { idleFor } from "@/server/machine/idle";
import { log } from "@/server/machine/log";
import { belayVersion } from "@/server/machine/version";
import type { RunQueue } from "@/server/queue/run-queue";
import { trySandbox } from "@/server/sandbox/trial";
import { inTime } from "@/server/telemetry/in-time";
import { forgetWorker, recordBeat, type WorkerReport } from "@/server/telemetry/workers";

/** As often as a lease is renewed, so a worker shows as silent just when others may take its runs. */
const BEATS_PER_LEASE = 6;
/** A trial starts a real sandbox, so one that works is tried less often than one that does not. */
const BEATS_PER_TRIAL = { working: 12, failing: 2 };
const ANSWER_WITHIN_MS = 2000;

interface Beating {
  id: string;
  slots: number;
  queue: RunQueue;
}

/** Keeps the worker's row fresh. It resolves after the first beat, with the function that ends them and removes the row. */
export async function startHeartbeat(
  { settings, journal, sandbox }: Engine,
  { id, slots, queue }: Beating,
): Promise<() => Promise<void>> {
  const { database, presence, leaseMs } = journal;
  const facts = { host: hostname(), pid: process.pid, version: belayVersion(), slots };
  const stopping = new AbortController();
  let problem: string | null = null;

  async function beat(): Promise<void> {
    // The queue's own log says why it does not answer.
    const backlog = await inTime(Math.max(ANSWER_WITHIN_MS, leaseMs / BEATS_PER_LEASE), queue.backlog()).catch(
      () => null,
    );
    const report: WorkerReport = {
      ...facts,
      memoryBytes: process.memoryUsage.rss(),
      queue: { on: settings.redisUrl === undefined ? "postgres" : "redis", backlog },
      sandbox: { ...sandbox.facts, problem },
    };
    if (stopping.signal.aborted) return;
    await recordBeat(database, { id, holder: presence.holder }, report, leaseMs);
  }

  /** Even reading the memory in use fails when the process is out of file descriptors, and that must not end it. */
  function warn(error: unknown): void {
    if (!isOutage(error)) log.warn({ workerId: id }, `Could not record a heartbeat: ${messageOf(error)}`);
  }

  async function trial(): Promise<void> {
    const before = problem;
    problem = await trySandbox(sandbox).then(() => null, messageOf);
    if (problem !== null && before === null) log.warn({ workerId: id }, `No sandbox starts: ${problem}`);
  }

  async function repeat(beats: () => number, step: () => Promise<void>): Promise<void> {
    while (await idleFor((beats() * leaseMs) / BEATS_PER_LEASE, stopping.signal)) await step().catch(warn);
  }

  await beat().catch(warn);
  const loops = Promise.all([
    repeat(() => 1, beat),
    repeat(() => BEATS_PER_TRIAL[problem === null ? "working" : "failing"], trial),
  ]);
  return async () => {
    stopping.abort();
    // A row that cannot be removed shows as lost, and goes within the hour.
    await inTime(ANSWER_WITHIN_MS, loops).catch(() => {});
    await inTime(ANSWER_WITHIN_MS, forgetWorker(database, id)).catch(() => {});
  };
}
