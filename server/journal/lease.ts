import { messageOf } from "@/server/base/errors";
import { log } from "@/server/machine/log";
import { runEventSchema, type RunEvent } from "@/server/run/events";
import { fold } from "@/server/run/fold";
import type { RunState } from "@/server/run/state";
import type { Batch } from "./append";
import { link } from "./chain";
import type { Journal } from "./journal";
import { CHANNELS } from "./presence";
import { readRun } from "./read";

const LEASE_SECONDS = 30;
const RENEW_EVERY_MS = 5000;

/** Nobody holds the run, or its holder is frozen (the lease ran out) or dead (its advisory lock is free). */
export const LEASE_IS_FREE = `
  CASE WHEN lease_holder IS NULL OR lease_expires_at < now() THEN true
       ELSE pg_try_advisory_xact_lock_shared(lease_holder) END`;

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
}

/** The sole right to append to one run. Its state stays in memory for as long as it is held. */
export class Lease implements Recorder {
  readonly epoch: number;
  readonly #journal: Journal;
  readonly #lost = new AbortController();
  readonly #renewal: NodeJS.Timeout;
  #filter = (event: RunEvent): RunEvent => event;
  #run: RunState;
  #committed: RunState;
  #batch: Batch = { entries: [], signalIds: [] };

  private constructor(journal: Journal, epoch: number, run: RunState) {
    this.#journal = journal;
    this.epoch = epoch;
    this.#run = this.#committed = run;
    this.#renewal = setInterval(() => void this.#renew(), RENEW_EVERY_MS);
  }

  /** Takes a run that is `due` (to work on it) or `finished` (to review it), unless someone else holds it. */
  static async take(journal: Journal, runId: string, when: "due" | "finished"): Promise<Lease | undefined> {
    const { rows } = await journal.database.pool.query<{ epoch: number; headSeq: number }>(
      `UPDATE runs
       SET lease_epoch = lease_epoch + 1, lease_holder = $2, lease_expires_at = now() + make_interval(secs => $3)
       WHERE id = $1 AND ${when === "due" ? "due_at <= now()" : "status = 'finished'"} AND ${LEASE_IS_FREE}
       RETURNING lease_epoch AS epoch, head_seq AS "headSeq"`,
      [runId, journal.presence.holder, LEASE_SECONDS],
    );
    const [row] = rows;
    return row && new Lease(journal, row.epoch, await readRun(journal, { id: runId, headSeq: row.headSeq }));
  }

  get run(): RunState {
    return this.#run;
  }

  /** Aborts once another worker is known to have taken over. */
  get lost(): AbortSignal {
    return this.#lost.signal;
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
    const signals = await this.#journal.database.prisma.signal.findMany({
      where: { runId: this.#run.runId, id: { notIn: this.#batch.signalIds } },
      orderBy: { createdAt: "asc" },
    });
    for (const { id, body } of signals) {
      this.record(runEventSchema.parse(JSON.parse(body)));
      this.#batch.signalIds.push(id);
    }
  }

  async commit(): Promise<void> {
    if (this.#batch.entries.length === 0) return;
    if (!(await this.#journal.appender.append(this.epoch, this.#run, this.#batch))) {
      this.#lose();
      throw this.#lost.signal.reason;
    }
    this.#committed = this.#run;
    this.#batch = { entries: [], signalIds: [] };
  }

  /** Forgets what was recorded since the last commit. */
  rollBack(): void {
    this.#run = this.#committed;
    this.#batch = { entries: [], signalIds: [] };
  }

  /** Gives the run up until `dueInMs` from now, or, with null, until a signal comes. */
  async release(dueInMs: number | null): Promise<void> {
    clearInterval(this.#renewal);
    const { runId } = this.#run;
    await this.#journal.database.prisma.$transaction(async (tx) => {
      const released = await tx.$executeRaw`
        UPDATE runs
        SET lease_holder = NULL, lease_expires_at = NULL,
            due_at = date_trunc('milliseconds', now() + ${dueInMs}::float8 * interval '1 millisecond'),
            status = CASE WHEN status = 'running' THEN 'queued' ELSE status END
        WHERE id = ${runId} AND lease_epoch = ${this.epoch}`;
      if (released === 0) return;
      // A second statement, to see a signal whose sender held the row's lock while the first one waited for it.
      await tx.$executeRaw`
        UPDATE runs
        SET due_at = date_trunc('milliseconds', now()), status = CASE WHEN status IN ('finished', 'paused') THEN status ELSE 'queued' END
        WHERE id = ${runId} AND EXISTS (SELECT FROM signals WHERE run_id = ${runId})`;
      await tx.$executeRaw`SELECT pg_notify(${CHANNELS.due}, id) FROM runs WHERE id = ${runId} AND due_at <= now()`;
    });
  }

  async #renew(): Promise<void> {
    try {
      const { rowCount } = await this.#journal.database.pool.query(
        `UPDATE runs SET lease_expires_at = now() + make_interval(secs => $3)
         WHERE id = $1 AND lease_epoch = $2 AND lease_holder IS NOT NULL`,
        [this.#run.runId, this.epoch, LEASE_SECONDS],
      );
      if (rowCount === 0) this.#lose();
    } catch (error) {
      // The fence still guards every append, so a missed renewal risks only a takeover.
      log.warn({ runId: this.#run.runId }, `Could not renew a lease: ${messageOf(error)}`);
    }
  }

  #lose(): void {
    clearInterval(this.#renewal);
    this.#lost.abort(new LeaseLost(this.#run.runId));
  }
}
