import { rename } from "node:fs/promises";
import type { ClientBase, QueryResultRow } from "pg";
import type { BlobStore } from "@/server/base/blobs";
import { BelayError } from "@/server/base/errors";
import { withUnmigrated } from "@/server/database/connect";
import { appliedMigrations } from "@/server/database/migrate";
import { openBlobs } from "@/server/journal/blobs";
import { writePrivateFile } from "@/server/machine/private-file";
import type { Settings } from "@/server/machine/settings";
import { holdOffSweeps } from "@/server/retention/sweep-lock";
import { bucketOf } from "@/server/s3/bucket";
import { quoted, sequencesOf, tablesOf } from "./catalogue";
import { encodeParts, type Manifest, type Part } from "./format";
import { keyParts, keySettingsOf } from "./keys";

/** Blobs are parts of their own, wherever they were kept. The other two describe this installation and no other. */
const NOT_AS_ROWS = ["blobs", "loose_objects", "_prisma_migrations"];
const ROWS_AT_ONCE = 200;
const ROWS_PART_CHARACTERS = 1024 * 1024;

export interface BackedUp {
  runs: number;
  blobs: number;
  keys: string[];
  /** Settings that give this installation a key, which is therefore not in the backup. */
  keySettings: string[];
}

/** Writes the installation as of one instant to `file`. The database is not migrated, so this can precede an upgrade. */
export function backUp(settings: Settings, file: string, stop: AbortSignal): Promise<BackedUp> {
  const bucket = bucketOf(settings);
  return withUnmigrated(settings, async (client) => {
    // The snapshot keeps rows, but not the objects of an S3 store.
    await holdOffSweeps(client);
    if ((await appliedMigrations(client)).length === 0) {
      const fix = "Check BELAY_HOME and DATABASE_URL.";
      throw new BelayError("bad_input", `Belay has never used this database, so there is nothing to back up. ${fix}`);
    }
    await client.query("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
    const { rows } = await client.query<{ runs: number }>("SELECT count(*)::int AS runs FROM runs");
    const made: BackedUp = { runs: rows[0]?.runs ?? 0, blobs: 0, keys: [], keySettings: keySettingsOf(settings) };
    async function* counted(): AsyncGenerator<Part> {
      for await (const part of partsOf(settings, client, openBlobs(client, bucket))) {
        stop.throwIfAborted();
        if (part.kind === "blob") made.blobs += 1;
        if (part.kind === "key") made.keys.push(part.name);
        yield part;
      }
    }
    await writePrivateFile(file, encodeParts(counted()), rename);
    return made;
  });
}

async function* partsOf(settings: Settings, client: ClientBase, blobs: BlobStore): AsyncGenerator<Part> {
  const tables = Object.entries(await tablesOf(client)).filter(([name]) => !NOT_AS_ROWS.includes(name));
  const manifest: Manifest = {
    createdAt: new Date().toISOString(),
    migrations: await appliedMigrations(client),
    tables: Object.fromEntries(tables),
    sequences: await sequencesOf(client),
    keySettings: keySettingsOf(settings),
  };
  yield { kind: "manifest", name: "belay", bytes: Buffer.from(JSON.stringify(manifest)) };
  // Read after the snapshot was taken, so the key of every secret in it is there.
  yield* keyParts(settings);
  for (const [name, columns] of tables) yield* rowParts(client, name, columns);
  for await (const { digest } of each<{ digest: string }>(client, "SELECT digest FROM blobs")) {
    yield { kind: "blob", name: digest, bytes: await blobs.get(digest) };
  }
}

/** Postgres writes the JSON and will read it, so no number or time is rounded by passing through JavaScript. */
async function* rowParts(client: ClientBase, name: string, columns: string[]): AsyncGenerator<Part> {
  const query = `SELECT row_to_json(whole_row)::text AS json FROM (SELECT ${columns.map(quoted).join()} FROM ${quoted(name)}) AS whole_row`;
  const part = (rows: string): Part => ({ kind: "rows", name, bytes: Buffer.from(`[${rows}]`) });
  let rows = "";
  for await (const { json } of each<{ json: string }>(client, query)) {
    rows += rows ? `,\n${json}` : json;
    if (rows.length < ROWS_PART_CHARACTERS) continue;
    yield part(rows);
    rows = "";
  }
  if (rows) yield part(rows);
}

async function* each<Row extends QueryResultRow>(client: ClientBase, query: string): AsyncGenerator<Row> {
  await client.query(`DECLARE backup NO SCROLL CURSOR FOR ${query}`);
  for (;;) {
    const { rows } = await client.query<Row>(`FETCH ${ROWS_AT_ONCE} FROM backup`);
    yield* rows;
    if (rows.length < ROWS_AT_ONCE) break;
  }
  await client.query("CLOSE backup");
}
