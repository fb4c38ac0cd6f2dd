import { PrismaPg } from "@prisma/adapter-pg";
import pg from "pg";
import { BelayError, messageOf } from "@/server/base/errors";
import { leaseMsOf } from "@/server/machine/lease-length";
import type { Settings } from "@/server/machine/settings";
import type { Action } from "./audit";
import { describeDatabaseUrl, explainConnectionFailure } from "./database-url";
import { EmbeddedPostgres } from "./embedded/embedded-postgres";
import { PrismaClient } from "./generated/client";
import { migrate } from "./migrate";

const POOL_SIZE = 10;
const EXTERNAL_CONNECT_TIMEOUT_MS = 5000;
const EMBEDDED_CONNECT_TIMEOUT_MS = 60_000;

/** Finds out within half a minute that the server's machine has gone, which by default takes two hours. */
export const KEEP_ALIVE = { keepAlive: true, keepAliveInitialDelayMillis: 10_000 } as const;

export interface Database {
  /** A `pg` connection string. The embedded server's works until `close`. */
  url: string;
  pool: pg.Pool;
  prisma: PrismaClient;
  embedded: boolean;
  /** Inside a request that changes something: what `audit` writes. */
  action?: Action;
  /** Waits for clients taken from the pool to be released. Safe to call twice. */
  close(): Promise<void>;
}

/** Opens the server that DATABASE_URL names, or else the private one under BELAY_HOME, and migrates it. */
export async function openDatabase(settings: Settings): Promise<Database> {
  return reach(settings, { prepare: migrate, idleMs: leaseMsOf(settings) });
}

/** One connection to that database as it stands. A transaction that `use` leaves open is rolled back. */
export async function withUnmigrated<Result>(
  settings: Settings,
  use: (client: pg.ClientBase) => Promise<Result>,
): Promise<Result> {
  const database = await reach(settings, { prepare: async () => {}, idleMs: 0 });
  try {
    const client = await database.pool.connect();
    return await use(client).finally(() => client.release());
  } finally {
    await database.close();
  }
}

type Prepare = (client: pg.ClientBase) => Promise<void>;

interface Use {
  prepare: Prepare;
  /** How long a transaction may wait for this process, or 0 for no limit. */
  idleMs: number;
}

async function reach(settings: Settings, use: Use): Promise<Database> {
  if (settings.databaseUrl) {
    const place = describeDatabaseUrl(settings.databaseUrl);
    return open(settings.databaseUrl, undefined, use, (error) => explainConnectionFailure(error, place));
  }
  const server = await EmbeddedPostgres.join(settings);
  return open(server.url, server, use, (cause) => {
    const problem = `The embedded Postgres refused a connection (${messageOf(cause)}).`;
    return new BelayError("setup", `${problem} Stop other belay commands and try again.`, { cause });
  });
}

async function open(
  url: string,
  server: EmbeddedPostgres | undefined,
  { prepare, idleMs }: Use,
  explain: (error: unknown) => BelayError,
): Promise<Database> {
  const pool = createPool(url, server ? EMBEDDED_CONNECT_TIMEOUT_MS : EXTERNAL_CONNECT_TIMEOUT_MS, idleMs);
  try {
    await connectAndPrepare(pool, prepare, explain);
  } catch (error) {
    await pool.end();
    await server?.leave();
    throw error;
  }

  // Prisma gives a transaction five seconds, which one that waits for a row on a busy machine can outlast.
  const transactionOptions = { maxWait: 60_000, timeout: 120_000 };
  const prisma = new PrismaClient({ adapter: new PrismaPg(pool), transactionOptions });
  const shutDown = async (): Promise<void> => {
    try {
      await prisma.$disconnect();
      await pool.end();
    } finally {
      await server?.leave();
    }
  };
  let closing: Promise<void> | undefined;
  return { url, pool, prisma, embedded: server !== undefined, close: () => (closing ??= shutDown()) };
}

async function connectAndPrepare(
  pool: pg.Pool,
  prepare: Prepare,
  explain: (error: unknown) => BelayError,
): Promise<void> {
  let client: pg.PoolClient;
  try {
    client = await pool.connect();
  } catch (error) {
    throw explain(error);
  }
  try {
    await prepare(client);
  } finally {
    client.release();
  }
}

function createPool(url: string, connectionTimeoutMillis: number, idleMs: number): pg.Pool {
  // The timeout is the client's: on the pool it would also fail a query that only waits its turn.
  class Client extends pg.Client {
    constructor() {
      super({ connectionString: url, connectionTimeoutMillis, ...KEEP_ALIVE, fallback_application_name: "belay" });
      // A lost connection fails the query that uses it. Unheard, the event would also end the process.
      this.on("error", () => {});
    }
  }
  // A process that freezes inside a transaction must not keep a run's row locked for longer than its lease.
  const onConnect = (client: pg.ClientBase): Promise<unknown> =>
    client.query(`SET idle_in_transaction_session_timeout = ${idleMs}`);
  return new pg.Pool({ connectionString: url, max: POOL_SIZE, Client, onConnect }).on("error", () => {});
}
