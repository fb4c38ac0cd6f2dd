import { runEventSchema, type RunEvent } from "@/server/run/events";
import { meetHolds } from "./holds";
import type { Journal } from "./journal";
import type { Lease } from "./lease";

/** Tells a lease's holder of signals as they come. While none does, it makes no query. */
export class Inbox {
  readonly #lease: Lease;
  readonly #cancel = new AbortController();
  readonly #unwatch: () => void;
  readonly #unwatchHolds: () => void;
  readonly #database: Journal["database"];
  #hasNews = true;
  #knowsHolds = false;
  #minutes = 0;
  #wake: (() => void) | undefined;

  constructor({ database, presence }: Journal, lease: Lease) {
    this.#lease = lease;
    this.#database = database;
    const { runId, organisationId } = lease.run;
    this.#unwatchHolds = presence.on("holds", (id) => {
      if (id !== undefined && id !== organisationId) return;
      this.#knowsHolds = false;
      this.#hasNews = true;
      this.#wake?.();
    });
    this.#unwatch = presence.on("due", (id) => {
      if (id !== undefined && id !== runId) return;
      this.#hasNews = true;
      this.#wake?.();
      database.prisma.signal
        .findMany({ where: { runId } })
        .then((signals) => signals.forEach(({ body }) => this.#notice(runEventSchema.parse(JSON.parse(body)))))
        // Presence calls again once the database is back.
        .catch(() => {});
    });
  }

  get hasNews(): boolean {
    return this.#hasNews;
  }

  /** Resolves once there is news. Only the last caller is told. */
  news(): Promise<void> {
    return this.#hasNews ? Promise.resolve() : new Promise((resolve) => (this.#wake = resolve));
  }

  /** Aborts when a cancel waits, which is the one signal that ends the step in hand. */
  get cancelled(): AbortSignal {
    return this.#cancel.signal;
  }

  /** The highest `minutes` that a raise has asked for. It counts during a step, before it is journalled. */
  get raisedMinutes(): number {
    return this.#minutes;
  }

  /** Records every waiting signal, and every pause that covers the run. Only between two steps. */
  async take(): Promise<void> {
    do {
      this.#hasNews = false;
      await this.#lease.takeSignals();
      await this.#heedPauses();
    } while (this.#hasNews);
  }

  close(): void {
    this.#unwatch();
    this.#unwatchHolds();
  }

  /** Once for each lease, and again only when a hold has changed. A run that is ending is let end. */
  async #heedPauses(): Promise<void> {
    const { run } = this.#lease;
    if (run.finished || run.stop) this.#knowsHolds = false;
    else if (!this.#knowsHolds) {
      this.#knowsHolds = true;
      for (const event of await meetHolds(this.#database, run, "pause")) this.#lease.record(event);
    }
  }

  #notice(event: RunEvent): void {
    if (event.type === "run.cancelled") this.#cancel.abort();
    if (event.type === "budget.raised") this.#minutes = Math.max(this.#minutes, event.budget.minutes ?? 0);
  }
}
