import { randomBytes } from "node:crypto";
import { EventEmitter } from "node:events";
import pg from "pg";
import { messageOf } from "@/server/base/errors";
import { log } from "@/server/machine/log";

/** Notifications carry a run's or a project's id, and only mean "look again". */
export const CHANNELS = { appended: "belay_appended", due: "belay_due", limits: "belay_limits" } as const;
export type Channel = keyof typeof CHANNELS;

const RECONNECT_MS = 1000;

/**
 * This process's standing connection to Postgres. It receives notifications, and holds an advisory lock on `holder`.
 * The lock goes when the process does, which frees its leases at once instead of when they expire.
 */
export class Presence {
  readonly holder: string = (randomBytes(8).readBigUInt64BE() >> 1n).toString();
  readonly #url: string;
  readonly #notices = new EventEmitter().setMaxListeners(0);
  #client: pg.Client | undefined;
  #retry: NodeJS.Timeout | undefined;
  #closed = false;

  private constructor(url: string) {
    this.#url = url;
  }

  static async open(url: string): Promise<Presence> {
    const presence = new Presence(url);
    await presence.#connect();
    return presence;
  }

  /** Calls `listener` for each notification, and with no id after a gap in which some may have been missed. */
  on(channel: Channel, listener: (runId?: string) => void): () => void {
    this.#notices.on(CHANNELS[channel], listener);
    return () => this.#notices.off(CHANNELS[channel], listener);
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#retry);
    await this.#client?.end();
  }

  async #connect(): Promise<void> {
    const client = new pg.Client({ connectionString: this.#url, keepAlive: true });
    this.#client = client;
    client.on("error", (error) => log.warn(`Lost the connection that listens to Postgres: ${messageOf(error)}`));
    client.on("notification", ({ channel, payload }) => this.#notices.emit(channel, payload));
    try {
      await client.connect();
      await client.query("SELECT pg_advisory_lock($1)", [this.holder]);
      await client.query(`LISTEN ${CHANNELS.appended}; LISTEN ${CHANNELS.due}; LISTEN ${CHANNELS.limits}`);
    } catch (error) {
      await client.end();
      throw error;
    }
    client.once("end", () => this.#reconnectSoon());
  }

  #reconnectSoon(): void {
    if (this.#closed) return;
    this.#retry = setTimeout(() => {
      this.#connect().then(
        () => Object.values(CHANNELS).forEach((channel) => this.#notices.emit(channel)),
        () => this.#reconnectSoon(),
      );
    }, RECONNECT_MS);
  }
}
