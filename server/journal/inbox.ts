import { runEventSchema, type RunEvent } from "@/server/run/events";
import type { Journal } from "./journal";
import type { Lease } from "./lease";

/** Tells a lease's holder of signals as they come. While none does, it makes no query. */
export class Inbox {
  readonly #lease: Lease;
  readonly #cancel = new AbortController();
  readonly #unwatch: () => void;
  #hasNews = true;
  #minutes = 0;
  #wake: (() => void) | undefined;

  constructor({ database, presence }: Journal, lease: Lease) {
    this.#lease = lease;
    const { runId } = lease.run;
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

  /** Records every waiting signal. Only between two steps. */
  async take(): Promise<void> {
    do {
      this.#hasNews = false;
      await this.#lease.takeSignals();
    } while (this.#hasNews);
  }

  close(): void {
    this.#unwatch();
  }

  #notice(event: RunEvent): void {
    if (event.type === "run.cancelled") this.#cancel.abort();
    if (event.type === "budget.raised") this.#minutes = Math.max(this.#minutes, event.budget.minutes ?? 0);
  }
}
