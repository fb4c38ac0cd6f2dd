import type { Pool } from "pg";
import type { RunEvent } from "@/server/run/events";
import type { RunState } from "@/server/run/state";
import { Announcer } from "./announcer";
import { append, type Batch } from "./append";
import { appendTurns, type TurnCommit } from "./append-turns";

/** Two, so that Postgres writes one group while this process prepares the next. */
const MAX_GROUPS_IN_FLIGHT = 2;
const MAX_GROUP_SIZE = 128;

/** The events of an ordinary turn. They change no status and no table beside the run's own row. */
const TURN_EVENTS: ReadonlySet<RunEvent["type"]> = new Set([
  "spend.reserved",
  "model.replied",
  "call.started",
  "call.finished",
  "memory.recorded",
  "workspace.changed",
  "network.visited",
]);

interface Waiting extends TurnCommit {
  resolve(committed: boolean | Promise<boolean>): void;
  reject(error: unknown): void;
}

/** One process's way into the journal. The turns of concurrent runs share a statement, and so a flush to disk. */
export class Appender {
  readonly #pool: Pool;
  readonly #announcer: Announcer;
  #waiting: Waiting[] = [];
  #inFlight = 0;
  #isScheduled = false;

  constructor(pool: Pool) {
    this.#pool = pool;
    this.#announcer = new Announcer(pool);
  }

  /** Resolves once the batch is durable, or with false when the lease is no longer ours. */
  append(epoch: number, run: RunState, batch: Batch): Promise<boolean> {
    const isTurn = batch.signalIds.length === 0 && batch.entries.every(({ event }) => TURN_EVENTS.has(event.type));
    if (!isTurn) return append(this.#pool, epoch, run, batch);
    return new Promise((resolve, reject) => {
      this.#waiting.push({ epoch, run, batch, resolve, reject });
      this.#schedule();
    });
  }

  close(): Promise<void> {
    return this.#announcer.close();
  }

  /** Nothing waits for company: a group is whatever became ready in one round of the event loop. */
  #schedule(): void {
    if (this.#isScheduled || this.#waiting.length === 0 || this.#inFlight >= MAX_GROUPS_IN_FLIGHT) return;
    this.#isScheduled = true;
    setImmediate(() => {
      this.#isScheduled = false;
      const share = Math.ceil(this.#waiting.length / (MAX_GROUPS_IN_FLIGHT - this.#inFlight));
      void this.#write(this.#waiting.splice(0, Math.min(share, MAX_GROUP_SIZE)));
      this.#schedule();
    });
  }

  async #write(group: Waiting[]): Promise<void> {
    this.#inFlight += 1;
    try {
      const committed = await appendTurns(this.#pool, group);
      for (const { run, resolve } of group) resolve(committed.has(run.runId));
      this.#announcer.announce(committed);
    } catch (error) {
      // One run's fault must not fail the others. If the group did commit, each retry fails on its events' keys.
      if (group.length === 1) group[0]?.reject(error);
      else for (const { epoch, run, batch, resolve } of group) resolve(append(this.#pool, epoch, run, batch));
    } finally {
      this.#inFlight -= 1;
      this.#schedule();
    }
  }
}
