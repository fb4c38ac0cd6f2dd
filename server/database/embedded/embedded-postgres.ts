import type { Socket } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { BelayError, messageOf } from "@/server/base/errors";
import { ensureHomeFolder } from "@/server/machine/home";
import type { Settings } from "@/server/machine/settings";
import { joinKeeper } from "./join-keeper";
import { type ShortPath, shortPathTo } from "./short-path";

const REJOIN_PAUSE_MS = 1000;

/** One process's claim on the private Postgres under BELAY_HOME, which runs for as long as anyone has one. */
export class EmbeddedPostgres {
  readonly url: string;
  readonly #settings: Settings;
  readonly #folder: string;
  readonly #short: ShortPath;
  #keeper: Socket | undefined;
  #rejoining: Promise<void> | undefined;
  #left = false;

  private constructor(settings: Settings) {
    this.#settings = settings;
    this.#folder = ensureHomeFolder(settings, "postgres");
    this.#short = shortPathTo(this.#folder);
    // The port and sslmode are spelt out so that the operator's PGPORT and PGSSLMODE do not apply.
    const host = encodeURIComponent(join(this.#short.path, "cluster"));
    this.url = `postgresql://belay@localhost:5432/postgres?host=${host}&sslmode=disable`;
  }

  static async join(settings: Settings): Promise<EmbeddedPostgres> {
    const postgres = new EmbeddedPostgres(settings);
    try {
      await postgres.#join();
      return postgres;
    } catch (error) {
      await postgres.leave();
      if (error instanceof BelayError) throw error;
      const fix = `See ${join(postgres.#folder, "postgres.log")}, or set DATABASE_URL to use another server.`;
      throw new BelayError("setup", `The embedded Postgres did not start: ${messageOf(error)}. ${fix}`, {
        cause: error,
      });
    }
  }

  /** For the last user, it resolves once Postgres has stopped. */
  async leave(): Promise<void> {
    if (this.#left) return;
    this.#left = true;
    await this.#rejoining;
    const keeper = this.#keeper;
    if (keeper && !keeper.closed) await new Promise((resolve) => keeper.ref().once("close", resolve).end());
    this.#short.release();
  }

  async #join(): Promise<void> {
    this.#keeper = await joinKeeper(this.#folder, this.#short.path, this.#settings);
    this.#keeper.unref().once("close", () => (this.#rejoining = this.#rejoin()));
  }

  /** A keeper that is killed takes Postgres with it. The next one serves the same address. */
  async #rejoin(): Promise<void> {
    if (this.#left) return;
    try {
      await this.#join();
    } catch {
      // Queries fail meanwhile, and their callers report it.
      void sleep(REJOIN_PAUSE_MS, undefined, { ref: false }).then(() => (this.#rejoining = this.#rejoin()));
    }
  }
}
