import type { ClientBase } from "pg";
import { BelayError } from "@/server/base/errors";
import { quoted, tablesOf } from "./catalogue";

/** What any command makes by itself in a new database, as conditions on the rows. None of it is anyone's work. */
const MADE_UNASKED: Record<string, string> = {
  _prisma_migrations: "true",
  settings: "true",
  workers: "true",
  organisations: "id = 'org_default'",
  projects: "id = 'prj_default'",
};

/** Refuses a database that holds anything or is in use. Its tables then stay locked until the transaction ends. */
export async function requireEmpty(client: ClientBase): Promise<void> {
  const tables = Object.keys(await tablesOf(client));
  if (tables.length === 0) return;
  if (!tables.includes("_prisma_migrations")) throw notEmpty(`the table ${tables[0]}, which is not Belay's`);
  // Once before the locks too, so that a restore aimed at a working installation does not stall it.
  await requireNoRows(client, tables);
  // Each Belay process holds one such lock. See journal/presence.ts.
  const { rowCount } = await client.query(
    `SELECT FROM pg_locks WHERE locktype = 'advisory' AND objsubid = 1 AND granted AND pid <> pg_backend_pid()
       AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`,
  );
  if (rowCount !== 0) {
    throw new BelayError("conflict", "Nothing was restored: Belay is running on this database. Stop it first.");
  }
  await client.query(`LOCK ${tables.map(quoted).join()}`);
  await requireNoRows(client, tables);
}

async function requireNoRows(client: ClientBase, tables: string[]): Promise<void> {
  for (const table of new Set([...tables.filter((name) => name === "runs"), ...tables])) {
    const { rowCount } = await client.query(
      `SELECT FROM ${quoted(table)} WHERE NOT (${MADE_UNASKED[table] ?? "false"}) LIMIT 1`,
    );
    if (rowCount !== 0) throw notEmpty(table.replaceAll("_", " "));
  }
}

function notEmpty(what: string): BelayError {
  return new BelayError(
    "conflict",
    `Nothing was restored: this installation is not empty (it holds ${what}). Set BELAY_HOME to a new folder, and DATABASE_URL, if you use it, to an empty database.`,
  );
}
