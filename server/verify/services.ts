import { setTimeout as pause } from "node:timers/promises";
import type { Service } from "@/server/contract/contract";
import { endingOf, succeeded } from "@/server/run/stops";
import type { CommandOutcome } from "@/server/run/values";
import { quote } from "@/server/sandbox/inside/quote.mjs";
import type { Sandbox, SandboxOptions, SandboxSession } from "@/server/sandbox/sandbox";
import { CannotRun } from "./cannot-run";

const READY_TIMEOUT_MS = 120_000;
/** One try of `ready`. A try that hangs is ended, and the next one follows. */
const TRY_TIMEOUT_MS = 20_000;
const POLL_MS = 150;
/** How long a job with no `ready` is watched for a failure to start. */
const SETTLE_MS = 500;
const LOG_BYTES = 16_000;
const READY_OUTPUT_BYTES = 2_000;

/** Something that runs in a session's background until the session closes. */
export interface Job {
  /** The subject of a sentence, such as `The service "db"`. */
  title: string;
  /** Its log is this file in the session's temporary folder. */
  logName: string;
  run: string;
  ready?: string;
  readyTimeoutMs?: number;
}

/** A session whose services are ready. Throws `CannotRun`, with the session closed, when one is not. */
export async function openWithServices(
  sandbox: Sandbox,
  options: SandboxOptions,
  services: Service[],
  signal: AbortSignal,
): Promise<SandboxSession> {
  const session = await sandbox.open(options);
  try {
    await startJobs(session, services.map(jobOf), signal);
    return session;
  } catch (error) {
    await session.close();
    throw error;
  }
}

export function jobOf({ name, run, ready }: Service, index: number): Job {
  const logName = `service-${index + 1}-${name.replace(/[^\w.-]+/g, "-").slice(0, 60)}.log`;
  return { title: `The service ${JSON.stringify(name)}`, logName, run, ready };
}

/** Starts each job when the one before is ready. The failure of any of them, until the last is ready, is thrown. */
export async function startJobs(session: SandboxSession, jobs: Job[], signal: AbortSignal): Promise<void> {
  const { loopback } = session.lacks;
  if (jobs[0] && loopback) throw new CannotRun(`${jobs[0].title} cannot start. ${loopback}`);
  const endings = new Map<Job, CommandOutcome>();

  async function failure(job: Job, what: string, outcome: CommandOutcome, more = ""): Promise<CannotRun> {
    const script = `tail -c ${LOG_BYTES} ${logOf(session, job)}`;
    const log = await session.spawn({ script, timeoutMs: TRY_TIMEOUT_MS, outputLimit: LOG_BYTES });
    const output = [succeeded(log) ? log.output : outcome.output, more].filter(Boolean).join("\n");
    return new CannotRun(`${job.title} ${what}.`, { ...outcome, output, outputBytes: Buffer.byteLength(output) });
  }

  async function throwIfAnyFailed(): Promise<void> {
    signal.throwIfAborted();
    for (const [job, ending] of endings) {
      if (!succeeded(ending)) throw await failure(job, endingOf(ending), ending);
    }
  }

  async function waitUntilReady(job: Job, script: string): Promise<void> {
    const limitMs = job.readyTimeoutMs ?? READY_TIMEOUT_MS;
    const deadline = Date.now() + limitMs;
    for (;;) {
      // Read first: a job that only prepares something may end between a failed try and this look.
      const ending = endings.get(job);
      const timeoutMs = Math.min(TRY_TIMEOUT_MS, limitMs);
      const tried = await session.spawn({ script, strict: true, timeoutMs, outputLimit: READY_OUTPUT_BYTES, signal });
      await throwIfAnyFailed();
      if (succeeded(tried)) return;
      const lastTry = tried.output && `The last try of \`ready\` printed:\n${tried.output}`;
      if (ending) throw await failure(job, "ended before it was ready", ending, lastTry);
      if (Date.now() >= deadline) throw await failure(job, `was not ready within ${limitMs / 1000} s`, tried, lastTry);
      await pause(POLL_MS);
    }
  }

  for (const job of jobs) {
    signal.throwIfAborted();
    const script = `exec >${logOf(session, job)} 2>&1; ${job.run}`;
    const running = session
      .spawn({ script, strict: true, waitForJobs: true, timeoutMs: Infinity, outputLimit: LOG_BYTES })
      .then((ending) => endings.set(job, ending));
    // The race also handles a rejection that comes after it is over.
    const settled = job.ready === undefined ? pause(SETTLE_MS) : waitUntilReady(job, job.ready);
    await Promise.race([settled, running.then(() => settled)]);
  }
  await throwIfAnyFailed();
}

function logOf(session: SandboxSession, job: Job): string {
  return quote(`${session.tempFolder}/${job.logName}`);
}
