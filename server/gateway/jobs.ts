import { EventEmitter, once } from "node:events";
import { BoundedOutput } from "@/server/base/bounded-text";
import { messageOf } from "@/server/base/errors";
import type { Recorder } from "@/server/journal/lease";
import { describeJob, type JobEnd } from "@/server/run/jobs";
import type { RunState } from "@/server/run/state";
import { endingOf } from "@/server/run/stops";
import type { CommandOutcome } from "@/server/run/values";
import { quote } from "@/server/sandbox/inside/quote.mjs";
import type { SandboxSession } from "@/server/sandbox/sandbox";

const MAX_RUNNING_JOBS = 16;
const MAX_JOBS = 200;
const MAX_PRINTED_MIB = 64;
const READ_BYTES = 30_000;
const JOURNAL_BYTES = 2000;
const JOURNAL_EVERY_MS = 5000;
/** A line is handed over whole, so that no read cuts a character or a secret, unless it is this long or this old. */
const OPEN_LINE_BYTES = 8192;
const OPEN_LINE_MS = 250;

const CLOSED: JobEnd = {
  cause: "closed",
  exitCode: null,
  detail: "ended when its sandbox closed, as it does for a wait, a pause, a gated write or a finish",
};

/** One job's process, and what it has printed. */
export class LiveJob {
  readonly printed: BoundedOutput = new BoundedOutput(JOURNAL_BYTES);
  end: JobEnd | undefined;
  journalledAt = 0;
  readonly #news = new EventEmitter();
  readonly #stop = new AbortController();
  readonly #ended: Promise<void>;
  #unread = new BoundedOutput(READ_BYTES);
  #openLine: Buffer = Buffer.alloc(0);
  #printedAt = 0;
  #stoppedAs: JobEnd | undefined;

  constructor(session: SandboxSession, script: string) {
    const { signal } = this.#stop;
    const onStdout = (chunk: Uint8Array): void => this.#take(chunk);
    this.#ended = session
      .spawn({ script, waitForJobs: true, timeoutMs: Infinity, outputLimit: JOURNAL_BYTES, onStdout, signal })
      .then(
        (outcome) => this.endAs(this.#stoppedAs ?? endOf(outcome, this.printed.totalBytes)),
        (error: unknown) =>
          this.endAs({ cause: "exited", exitCode: null, detail: `did not start: ${messageOf(error)}` }),
      );
  }

  /** Resolves once it has gone, with all that it started. */
  stop(as: JobEnd = { cause: "stopped", exitCode: null, detail: "was stopped" }): Promise<void> {
    this.#stoppedAs ??= as;
    this.#stop.abort();
    return this.#ended;
  }

  endAs(end: JobEnd): void {
    this.end ??= end;
    this.#news.emit("news");
  }

  /** Until it ends, its unread output holds `text`, or `signal` aborts. */
  async wait(text: string | undefined, signal: AbortSignal): Promise<void> {
    const isSeen = (): boolean =>
      text !== undefined && (this.#unread.text() + this.#openLine.toString()).includes(text);
    while (!this.end && !signal.aborted && !isSeen()) await once(this.#news, "news", { signal }).catch(() => {});
    if (isSeen() && !this.#unread.text().includes(text ?? "")) this.#closeLine(this.#openLine.length);
  }

  /** What it has printed since the last read. */
  read(): string {
    if (this.end || Date.now() - this.#printedAt >= OPEN_LINE_MS) this.#closeLine(this.#openLine.length);
    const text = this.#unread.text();
    this.#unread = new BoundedOutput(READ_BYTES);
    return text;
  }

  #take(chunk: Uint8Array): void {
    if (this.end) return;
    this.printed.append(chunk);
    this.#printedAt = Date.now();
    this.#openLine = Buffer.concat([this.#openLine, chunk]);
    const whole = this.#openLine.lastIndexOf("\n") + 1;
    this.#closeLine(this.#openLine.length - whole > OPEN_LINE_BYTES ? this.#openLine.length : whole);
    if (this.printed.totalBytes > MAX_PRINTED_MIB * 2 ** 20)
      void this.stop({
        cause: "limit",
        exitCode: null,
        detail: `was stopped for printing over ${MAX_PRINTED_MIB} MiB`,
      });
    this.#news.emit("news");
  }

  #closeLine(bytes: number): void {
    this.#unread.append(this.#openLine.subarray(0, bytes));
    this.#openLine = this.#openLine.subarray(bytes);
  }
}

function endOf(outcome: CommandOutcome, printedBytes: number): JobEnd {
  const { breach, exitCode, output } = outcome;
  // With nothing printed, the output can only be the sandbox's own word on why it did not run.
  const why = breach?.detail ?? (printedBytes === 0 && exitCode !== 0 ? output.trim() : "");
  const detail = `${endingOf(outcome)}${why && `. ${why.replace(/\.$/, "")}`}`;
  return { cause: breach ? "limit" : "exited", exitCode, detail };
}

/** The background jobs of one lease. They write the journal only when a step asks them to. */
export class Jobs {
  readonly #recorder: Recorder;
  readonly #live = new Map<string, LiveJob>();

  constructor(recorder: Recorder) {
    this.#recorder = recorder;
  }

  /** Undefined for a job of an earlier lease. */
  get(id: string): LiveJob | undefined {
    return this.#live.get(id);
  }

  start(
    session: SandboxSession,
    command: string,
  ): { ok: true; id: string; log: string } | { ok: false; error: string } {
    this.settle();
    const { jobs } = this.#recorder.run;
    const running = jobs.filter(({ end }) => !end).map(({ id }) => id);
    if (jobs.length >= MAX_JOBS)
      return { ok: false, error: `A run may start ${MAX_JOBS} background jobs. Run this one in the foreground.` };
    if (running.length >= MAX_RUNNING_JOBS)
      return { ok: false, error: `${MAX_RUNNING_JOBS} jobs may run at once. Stop one of ${running.join(", ")} first.` };
    const id = `job-${jobs.length + 1}`;
    const log = `${session.tempFolder}/${id}.log`;
    this.#recorder.record({ type: "job.started", jobId: id, command });
    this.#live.set(id, new LiveJob(session, logged(command, log)));
    return { ok: true, id, log };
  }

  /** Journals the jobs that have ended, and now and then what the others have printed. */
  settle(): void {
    for (const { id: jobId, end, bytes } of this.#live.size > 0 ? this.#recorder.run.jobs : []) {
      const live = this.#live.get(jobId);
      if (!live || end) continue;
      const isDue = live.printed.totalBytes > bytes && Date.now() - live.journalledAt >= JOURNAL_EVERY_MS;
      if (!live.end && !isDue) continue;
      live.journalledAt = Date.now();
      const printed = { jobId, output: live.printed.text(), bytes: live.printed.totalBytes };
      this.#recorder.record(
        live.end ? { type: "job.ended", ...printed, end: live.end } : { type: "job.printed", ...printed },
      );
    }
  }

  /** Call it just before their sandbox closes. */
  close(): void {
    for (const job of this.#live.values()) job.endAs(CLOSED);
    this.settle();
  }
}

/** Copies the output to a file, and exits as the command did, which in plain sh takes a descriptor of its own. */
function logged(command: string, log: string): string {
  const job = `(eval ${quote(command)}) 2>&1 3>&- 4>&-; echo $? >&3`;
  return `exec 4>&1; status=$({ { ${job}; } 2>/dev/null | tee ${quote(log)} >&4 2>/dev/null; } 3>&1); exit \${status:-1}`;
}

/** The ends that the agent has not heard of, but for those that `output` tells. */
export function jobNews({ jobs }: RunState, output: string): string[] {
  return jobs
    .filter((job) => job.end && !job.isTold && !output.includes(describeJob(job)))
    .map((job) => `The background job ${describeJob(job)}`);
}
