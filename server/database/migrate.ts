import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { ClientBase, Pool } from "pg";
import { sha256 } from "@/server/base/digest";
import { BelayError, codeOf, messageOf } from "@/server/base/errors";
import { packageRoot } from "@/server/machine/package-root";

/** The number that Prisma's own migrate command locks, so that the two never run at once. */
const ADVISORY_LOCK = 72_707_369;
const UNDEFINED_TABLE = "42P01";

const CREATE_HISTORY = `
  CREATE TABLE IF NOT EXISTS _prisma_migrations (
    id VARCHAR(36) PRIMARY KEY NOT NULL,
    checksum VARCHAR(64) NOT NULL,
    finished_at TIMESTAMPTZ,
    migration_name VARCHAR(255) NOT NULL,
    logs TEXT,
    rolled_back_at TIMESTAMPTZ,
    started_at TIMESTAMPTZ NOT NULL DEFAULT now(),
    applied_steps_count INTEGER NOT NULL DEFAULT 0
  )`;

const ownFolder = (): string => join(packageRoot(), "prisma", "migrations");

export function knownMigrations(folder: string = ownFolder()): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map((entry) => entry.name)
    .toSorted();
}

/** Applies the migrations that the database lacks, all or none. With none due it costs one query. */
export async function migrate(client: ClientBase, folder: string = ownFolder()): Promise<void> {
  const known = knownMigrations(folder);
  try {
    if ((await dueMigrations(client, known)).length === 0) return;
    await beginMigrating(client);
    await applyMigrations(client, known, folder);
    await client.query("COMMIT");
  } catch (error) {
    // On a lost connection the server rolls back by itself.
    await client.query("ROLLBACK").catch(() => {});
    if (error instanceof BelayError) throw error;
    throw new BelayError(
      "setup",
      `The database could not be migrated and is unchanged (${messageOf(error)}). Give Belay a database that its user owns and nothing else uses.`,
      { cause: error },
    );
  }
}

/** Begins a transaction beside which nothing else migrates. */
export async function beginMigrating(client: ClientBase): Promise<void> {
  await requireUtf8(client);
  await client.query("BEGIN ISOLATION LEVEL READ COMMITTED");
  await client.query("SELECT pg_advisory_xact_lock($1)", [ADVISORY_LOCK]);
}

/** Inside that transaction, applies those of `names` that the database lacks. */
export async function applyMigrations(
  client: ClientBase,
  names: string[],
  folder: string = ownFolder(),
): Promise<void> {
  await client.query(CREATE_HISTORY);
  for (const name of await dueMigrations(client, names)) await apply(client, folder, name);
}

async function dueMigrations(client: ClientBase, known: string[]): Promise<string[]> {
  const applied = await appliedMigrations(client);
  const unknown = applied.find((name) => !known.includes(name));
  if (unknown) {
    throw new BelayError(
      "setup",
      `The database has the migration ${unknown}, which this version of Belay does not know. Update Belay, or use another database.`,
    );
  }
  return known.filter((name) => !applied.includes(name));
}

export async function appliedMigrations(client: ClientBase | Pool): Promise<string[]> {
  try {
    const { rows } = await client.query<{ migration_name: string }>(
      "SELECT migration_name FROM _prisma_migrations WHERE finished_at IS NOT NULL AND rolled_back_at IS NULL",
    );
    return rows.map((row) => row.migration_name);
  } catch (error) {
    if (codeOf(error) === UNDEFINED_TABLE) return [];
    throw error;
  }
}

async function requireUtf8(client: ClientBase): Promise<void> {
  const { rows } = await client.query<{ server_encoding: string }>("SHOW server_encoding");
  const encoding = rows[0]?.server_encoding;
  if (encoding === "UTF8") return;
  throw new BelayError("setup", `The database's encoding is ${encoding}. Create it again with ENCODING 'UTF8'.`);
}

async function apply(client: ClientBase, folder: string, name: string): Promise<void> {
  const sql = readFileSync(join(folder, name, "migration.sql"), "utf8");
  await client.query(sql);
  await client.query(
    `INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count)
     VALUES ($1, $2, $3, clock_timestamp(), 1)`,
    [randomUUID(), sha256(sql), name],
  );
}
