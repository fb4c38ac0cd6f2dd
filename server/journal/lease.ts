import { messageOf } from "@/server/base/errors";
import { isOutage } from "@/server/base/outage";
import type { Subject } from "@/server/database/audit";
import { outlastOutage } from "@/server/database/outlast";
import { crashPoint } from "@/server/machine/crash-points";
import { log } from "@/server/machine/log";
import { runEventSchema, type RunEvent } from "@/server/run/events";
import { fold } from "@/server/run/fold";
import type { RunState } from "@/server/run/state";
import type { Batch } from "./append";
import { appendOnce, type Alongside } from "./append-once";
import { link } from "./chain";
import { claim } from "./claim";
import type { Journal } from "./journal";
import { CHANNELS, TRUCE_MS } from "./presence";
import { readRun } from "./read";

const RENEWALS_PER_LEASE = 6;
const PUT_BACK_MS = 60_000;

export class LeaseLost extends Error {
  constructor(runId: string) {
    super(`Another worker took over ${runId}.`);
  }
}

/** What a step needs to write a run's history. */
export interface Recorder {
  readonly epoch: number;
  /** The state after every recorded event, committed or not. */
  readonly run: RunState;
  record(event: RunEvent): void;
  /** Makes the recorded events durable. Call it before doing anything that they announce. */
  commit(): Promise<void>;
  /** Rejects if another worker has taken over. Call it at the last moment before reaching outside. */
  confirm(): Promise<void>;
}

/** The sole right to append to one run. Its state stays in memory for as long as it is held. */
export class Lease implements Recorder {
  readonly epoch: number;
  readonly #journal: Journal;
  readonly #lost = new AbortController();
  readonly #stopRenewing: () => void;
  readonly #gapsBefore: number;
  /** Signals that were taken and then rolled back. Coming back for them at once would fail in the same way. */
  readonly #putBack = new Set<string>();
  #filter = (event: RunEvent): RunEvent => event;
  #run: RunState;
  #committed: RunState;
  #afterStep: { run: RunState; signals: number };
  #writing: Promise<boolean> | undefined;
  #batch: Batch = { entries: [], signalIds: [] };

  private constructor(journal: Journal, epoch: number, run: RunState) {
    this.#journal = journal;
    this.epoch = epoch;
    this.#run = this.#committed = run;
    this.#afterStep = { run, signals: 0 };
    this.#gapsBefore = journal.presence.gaps;
    this.#stopRenewing = this.#keepRenewing();
  }

  /** Takes a run that is `due` (to work on it) or `finished` (to review it), unless someone else holds it. */
  static async take(journal: Journal, runId: string, when: "due" | "finished"): Promise<Lease | undefined> {
    const row = await claim(journal, runId, when);
    return (
      row &&
      new Lease(journal, row.epoch, await outlastOutage(() => readRun(journal, { id: runId, headSeq: row.headSeq })))
    );
  }

  get run(): RunState {
    return this.#run;
  }

  /** Aborts once another worker is known to have taken over. */
  get lost(): AbortSignal {
    return this.#lost.signal;
  }

  /** Waits for the database, and says whether it was away during this lease or just before. */
  async sawOutage(): Promise<boolean> {
    await this.confirm();
    const { gaps, isLocked, isInTruce } = this.#journal.presence;
    return gaps > this.#gapsBefore || !isLocked || isInTruce;
  }

  /** Every event from now on passes through `filter`. The model sees only the journal, so this guards both. */
  filterThrough(filter: (event: RunEvent) => RunEvent): void {
    this.#filter = filter;
  }

  record(event: RunEvent): void {
    const entry = link(this.#run.head, this.#filter(event));
    this.#run = fold(this.#run, entry.event);
    this.#batch.entries.push(entry);
  }

  /** Records what others have sent to the run. Each signal is removed by the commit that stores its event. */
  async takeSignals(): Promise<void> {
    const signals = await outlastOutage(() =>
      this.#journal.database.prisma.signal.findMany({
        where: { runId: this.#run.runId, id: { notIn: this.#batch.signalIds } },
        orderBy: { createdAt: "asc" },
      }),
    );
    for (const { id, body } of signals) {
      this.record(runEventSchema.parse(JSON.parse(body)));
      this.#batch.signalIds.push(id);
    }
  }

  /** With `subject`, the request's entry in the audit log is committed too, and what `alongside` writes. */
  async commit(subject?: Subject, alongside?: Alongside): Promise<void> {
    while (this.#writing) await this.#writing;
    const { entries, signalIds } = this.#batch;
    if (entries.length === 0) return;
    // A copy, because a sandbox that closes may record while this waits.
    const [run, batch] = [this.#run, { entries: [...entries], signalIds: [...signalIds] }];
    const askedAt = Date.now();
    this.#writing = appendOnce(this.#journal, this.epoch, run, batch, subject, alongside);
    if (!(await this.#writing.finally(() => (this.#writing = undefined)))) {
      this.#lose();
      throw this.lost.reason;
    }
    entries.splice(0, batch.entries.length);
    signalIds.splice(0, batch.signalIds.length);
    this.#committed = run;
    this.#afterStep = { run, signals: 0 };
    this.#journal.onCommitted?.(
      run,
      batch.entries.map(({ event }) => event),
    );
    if (this.#isStale(askedAt)) await this.confirm();
  }

  async confirm(): Promise<void> {
    let askedAt: number;
    do {
      askedAt = Date.now();
      await outlastOutage(() => this.#renew());
      this.lost.throwIfAborted();
    } while (this.#isStale(askedAt));
  }

  /** What is recorded so far is whole, and worth storing whatever becomes of the next step. */
  endStep(): void {
    this.#afterStep = { run: this.#run, signals: this.#batch.signalIds.length };
  }

  /** Forgets what was recorded since the last commit, or since the last step ended. */
  rollBack(to: "commit" | "step" = "commit"): void {
    if (to === "commit") this.#afterStep = { run: this.#committed, signals: 0 };
    const { run, signals } = this.#afterStep;
    const { entries, signalIds } = this.#batch;
    for (const id of signalIds.slice(signals)) this.#putBack.add(id);
    this.#run = run;
    this.#batch = {
      entries: entries.filter(({ event }) => event.seq <= run.head.seq),
      signalIds: signalIds.slice(0, signals),
    };
  }

  /** For when the database is gone. The lease runs out by itself. */
  abandon(): void {
    this.#lose();
  }

  /** Gives the run up until `dueInMs` from now, or, with null, until a signal comes. A new signal ends either wait. */
  async release(dueInMs: number | null): Promise<void> {
    this.#stopRenewing();
    if (!this.lost.aborted) await outlastOutage(() => this.#release(dueInMs));
  }

  async #release(wantedMs: number | null): Promise<void> {
    const { runId } = this.#run;
    const putBack = [...this.#putBack];
    const dueInMs = wantedMs ?? (putBack.length > 0 ? PUT_BACK_MS : null);
    await this.#journal.database.prisma.$transaction(async (tx) => {
      // A reservation that is still open is booked now, as the next lease's first event will count it.
      const released = await tx.$executeRaw`
        UPDATE runs
        SET lease_holder = NULL, lease_expires_at = NULL, spent_usd = spent_usd + reserved_usd, reserved_usd = 0,
            due_at = date_trunc('milliseconds', now() + ${dueInMs}::float8 * interval '1 millisecond'),
            status = CASE WHEN status = 'running' AND ${!this.#run.outside.isAwaited} THEN 'queued' ELSE status END
        WHERE id = ${runId} AND lease_epoch = ${this.epoch}`;
      if (released === 0) return;
      crashPoint("release.in_transaction");
      // A second statement, to see a signal whose sender held the row's lock while the first one waited for it.
      await tx.$executeRaw`
        UPDATE runs
        SET due_at = date_trunc('milliseconds', now()), status = CASE WHEN status IN ('finished', 'paused') THEN status ELSE 'queued' END
        WHERE id = ${runId} AND EXISTS (SELECT FROM signals WHERE run_id = ${runId} AND signals.id <> ALL(${putBack}::text[]))`;
      // Under a concurrency limit, another run may have waited for this one's slot.
      await tx.$executeRaw`
        SELECT pg_notify(${CHANNELS.due}, runs.id) FROM runs JOIN projects ON projects.id = project_id
        WHERE runs.id = ${runId} AND (due_at <= now() OR concurrency IS NOT NULL)`;
    });
  }

  /** An answer that this process slept on says nothing about now. */
  #isStale(askedAt: number): boolean {
    return Date.now() - askedAt > Math.min(this.#journal.leaseMs / 2, TRUCE_MS);
  }

  async #renew(): Promise<void> {
    const { rowCount } = await this.#journal.database.pool.query(
      `UPDATE runs SET lease_expires_at = now() + make_interval(secs => $3)
       WHERE id = $1 AND lease_epoch = $2 AND lease_holder IS NOT NULL`,
      [this.#run.runId, this.epoch, this.#journal.leaseMs / 1000],
    );
    if (rowCount === 0) this.#lose();
  }

  /** Renews at intervals, and as soon as the database is back after an outage. */
  #keepRenewing(): () => void {
    // The fence still guards every append, so a missed renewal risks only a takeover.
    const renew = (): void =>
      void this.#renew().catch((error: unknown) => {
        if (!isOutage(error)) log.warn({ runId: this.#run.runId }, `Could not renew a lease: ${messageOf(error)}`);
      });
    const timer = setInterval(renew, this.#journal.leaseMs / RENEWALS_PER_LEASE);
    const unlisten = this.#journal.presence.on("due", (id) => id === undefined && renew());
    return () => {
      clearInterval(timer);
      unlisten();
    };
  }

  #lose(): void {
    this.#stopRenewing();
    this.#lost.abort(new LeaseLost(this.#run.runId));
  }
}
