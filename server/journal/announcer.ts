import type { Pool } from "pg";
import { CHANNELS } from "./presence";

const QUIET_MS = 20;

/**
 * Tells live views which runs have grown. Postgres commits notifying transactions one at a time, so turns are announced
 * after their commit: the first at once, and the rest together every few milliseconds.
 */
export class Announcer {
  readonly #grown = new Set<string>();
  #quiet: NodeJS.Timeout | undefined;
  #sending: Promise<unknown> | undefined;

  constructor(private readonly pool: Pool) {}

  announce(runIds: Iterable<string>): void {
    for (const runId of runIds) this.#grown.add(runId);
    if (!this.#quiet) this.#send();
  }

  async close(): Promise<void> {
    clearTimeout(this.#quiet);
    this.#send();
    clearTimeout(this.#quiet);
    await this.#sending;
  }

  #send(): void {
    this.#quiet = undefined;
    if (this.#grown.size === 0) return;
    const text = `SELECT pg_notify('${CHANNELS.appended}', id) FROM unnest($1::text[]) AS id`;
    // When this fails the listeners have lost the database too, and they look again once it is back.
    this.#sending = this.pool.query({ name: "announce", text, values: [[...this.#grown]] }).catch(() => {});
    this.#grown.clear();
    this.#quiet = setTimeout(() => this.#send(), QUIET_MS);
  }
}
