import { randomBytes } from "node:crypto";
import { EventEmitter } from "node:events";
import pg from "pg";
import { messageOf } from "@/server/base/errors";
import { KEEP_ALIVE, type Database } from "@/server/database/connect";
import { log } from "@/server/machine/log";

/** Notifications carry the id of a run, a project or an organisation, and only mean "look again". */
export const CHANNELS = {
  appended: "belay_appended",
  due: "belay_due",
  limits: "belay_limits",
  outbox: "belay_outbox",
  deliveries: "belay_deliveries",
  access: "belay_access",
  actions: "belay_actions",
  firings: "belay_firings",
  evals: "belay_evals",
  improvements: "belay_improvements",
  holds: "belay_holds",
  dial: "belay_dial",
  reflections: "belay_reflections",
  diagnoses: "belay_diagnoses",
  labels: "belay_labels",
  canaries: "belay_canaries",
} as const;
export type Channel = keyof typeof CHANNELS;

const RECONNECT_MS = 200;
const CONNECT_TIMEOUT_MS = 60_000;
/** The time that live workers get, once Postgres is back, to lock again and renew their leases. */
export const TRUCE_MS = 2000;

// Postgres may not have noticed yet that this process's last connection broke.
const END_EARLIER_SESSION = `
  SELECT pg_terminate_backend(pid) FROM pg_locks
  WHERE locktype = 'advisory' AND mode = 'ExclusiveLock' AND objsubid = 1 AND ((classid::int8 << 32) | objid::int8) = $1`;

const LOCK = `
  SELECT pg_advisory_lock($1), extract(epoch FROM now() - pg_postmaster_start_time())::float8 * 1000 AS "upMs"`;

/**
 * This process's standing connection to Postgres. It receives notifications, and holds an advisory lock on `holder`.
 * The lock goes when the process does, which frees its leases at once instead of when they expire.
 */
export class Presence {
  readonly holder: string = (randomBytes(8).readBigUInt64BE() >> 1n).toString();
  readonly #database: Database;
  readonly #notices = new EventEmitter().setMaxListeners(0);
  #client: pg.Client | undefined;
  #retry: NodeJS.Timeout | undefined;
  #closed = false;
  #isLocked = false;
  #gaps = 0;
  #truceEndsAt = 0;

  private constructor(database: Database) {
    this.#database = database;
  }

  static async open(database: Database): Promise<Presence> {
    const presence = new Presence(database);
    await presence.#connect();
    return presence;
  }

  /** Without its lock this process passes for dead, so a lease that it took would be free at once. */
  get isLocked(): boolean {
    return this.#isLocked;
  }

  /** Just after an outage every holder's lock is gone, which is no sign that the holder is. */
  get isInTruce(): boolean {
    return performance.now() < this.#truceEndsAt;
  }

  /** How often the connection was lost. */
  get gaps(): number {
    return this.#gaps;
  }

  /** Calls `listener` for each notification, and with no id after a gap in which some may have been missed. */
  on(channel: Channel, listener: (runId?: string) => void): () => void {
    this.#notices.on(CHANNELS[channel], listener);
    return () => this.#notices.off(CHANNELS[channel], listener);
  }

  listenerCount(channel: Channel): number {
    return this.#notices.listenerCount(CHANNELS[channel]);
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#retry);
    await this.#client?.end();
  }

  async #connect(): Promise<void> {
    const { url: connectionString, embedded } = this.#database;
    const client = new pg.Client({ connectionString, connectionTimeoutMillis: CONNECT_TIMEOUT_MS, ...KEEP_ALIVE });
    this.#client = client;
    client.on("error", (error) => {
      if (this.#isLocked) log.warn(`Lost the connection to Postgres, and will try again: ${messageOf(error)}`);
      this.#isLocked = false;
    });
    client.on("notification", ({ channel, payload }) => this.#notices.emit(channel, payload));
    try {
      await client.connect();
      if (this.#gaps > 0) await client.query(END_EARLIER_SESSION, [this.holder]);
      const { rows } = await client.query<{ upMs: number }>(LOCK, [this.holder]);
      await client.query(
        Object.values(CHANNELS)
          .map((channel) => `LISTEN ${channel}`)
          .join("; "),
      );
      // A new process cannot have seen the outage. The embedded server is young whenever its first user is.
      const sinceOutageMs = this.#gaps > 0 ? 0 : embedded ? Infinity : (rows[0]?.upMs ?? 0);
      this.#truceEndsAt = performance.now() + TRUCE_MS - sinceOutageMs;
    } catch (error) {
      await client.end();
      throw error;
    }
    this.#isLocked = true;
    client.once("end", () => {
      this.#isLocked = false;
      this.#gaps += 1;
      this.#reconnectIn(0);
    });
  }

  #reconnectIn(ms: number): void {
    if (this.#closed) return;
    this.#retry = setTimeout(() => {
      this.#connect().then(
        () => Object.values(CHANNELS).forEach((channel) => this.#notices.emit(channel)),
        () => this.#reconnectIn(RECONNECT_MS),
      );
    }, ms);
  }
}
