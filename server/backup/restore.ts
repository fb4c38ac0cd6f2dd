import type { FileHandle } from "node:fs/promises";
import type { ClientBase } from "pg";
import { withUnmigrated } from "@/server/database/connect";
import { applyMigrations, beginMigrating, knownMigrations } from "@/server/database/migrate";
import { openBlobs } from "@/server/journal/blobs";
import type { Settings } from "@/server/machine/settings";
import type { Actor } from "@/server/run/records";
import { bucketOf, type Bucket } from "@/server/s3/bucket";
import { dropEverything, quoted, suspendConstraints } from "./catalogue";
import { settleDeliveries } from "./deliveries";
import { requireEmpty } from "./empty";
import { damaged, decodeParts, manifestSchema, refusal, type Manifest, type Part } from "./format";
import { keySettingsOf, missingKeys, writeKey } from "./keys";
import { settleRuns, type UnfinishedRun } from "./unfinished";

export interface Restoring {
  file: FileHandle;
  /** Who pauses the unfinished runs. With nobody, they go on. */
  pausedBy: Actor | undefined;
  stop: AbortSignal;
}

export interface Restored {
  /** When the backup was made. */
  createdAt: string;
  runs: number;
  blobs: number;
  keys: string[];
  /** Settings that gave the old installation a key, and are not set here. */
  missingSettings: string[];
  unfinished: UnfinishedRun[];
}

type Undo = () => Promise<void>;

/** Fills an empty installation from a backup, in one transaction. The whole file is checked before anything is opened. */
export async function restore(settings: Settings, restoring: Restoring): Promise<Restored> {
  const bucket = bucketOf(settings);
  const { manifest, keys, blobs } = await inspect(restoring);
  return withUnmigrated(settings, async (client) => {
    const undos: Undo[] = [];
    let unfinished: UnfinishedRun[];
    try {
      await beginMigrating(client);
      await requireEmpty(client);
      const missing = await missingKeys(settings, keys);
      await dropEverything(client);
      await applyMigrations(client, manifest.migrations.toSorted());
      await load(client, manifest, restoring, bucket && undoable(bucket, undos));
      unfinished = await settleRuns(client, restoring.pausedBy, manifest.createdAt);
      await settleDeliveries(client, restoring.pausedBy !== undefined, manifest.createdAt);
      for (const key of missing) undos.push(await writeKey(settings, key));
    } catch (error) {
      // The transaction ends with the connection. What cannot be undone must not hide the cause.
      await undoAll(undos).catch(() => {});
      throw error;
    }
    const { rows } = await client.query<{ runs: number }>("SELECT count(*)::int AS runs FROM runs");
    await client.query("COMMIT");
    return {
      createdAt: manifest.createdAt,
      runs: rows[0]?.runs ?? 0,
      blobs,
      keys: keys.map(({ name }) => name),
      missingSettings: manifest.keySettings.filter((name) => !keySettingsOf(settings).includes(name)),
      unfinished,
    };
  });
}

async function undoAll(undos: Undo[]): Promise<void> {
  for (const undo of undos.toReversed()) await undo();
}

async function inspect({ file, stop }: Restoring): Promise<{ manifest: Manifest; keys: Part[]; blobs: number }> {
  const keys: Part[] = [];
  let blobs = 0;
  let first: Part | undefined;
  for await (const part of decodeParts(file)) {
    stop.throwIfAborted();
    first ??= part;
    if (part.kind === "key") keys.push(part);
    if (part.kind === "blob") blobs += 1;
  }
  const manifest = manifestIn(first);
  const unknown = manifest.migrations.find((name) => !knownMigrations().includes(name));
  if (unknown)
    throw refusal(`was made by a newer Belay, with the migration ${unknown}. Update Belay, then restore it.`);
  return { manifest, keys, blobs };
}

function manifestIn(part: Part | undefined): Manifest {
  try {
    return manifestSchema.parse(JSON.parse(new TextDecoder().decode(part?.bytes)));
  } catch {
    throw damaged();
  }
}

/** Rows go into the schema that they came from, which is then migrated. Blobs go where this installation keeps them. */
async function load(
  client: ClientBase,
  { tables, sequences }: Manifest,
  { file, stop }: Restoring,
  bucket: Bucket | undefined,
): Promise<void> {
  const resumeConstraints = await suspendConstraints(client);
  const endRows = async (): Promise<void> => {
    await resumeConstraints();
    for (const [name, value] of Object.entries(sequences)) {
      await client.query("SELECT setval($1, $2)", [quoted(name), value]);
    }
    await applyMigrations(client, knownMigrations());
  };
  let rowsEnded: Promise<void> | undefined;
  const blobs = openBlobs(client, bucket);
  for await (const { kind, name, bytes } of decodeParts(file)) {
    stop.throwIfAborted();
    if (kind === "rows") {
      const columns = tables[name]?.map(quoted).join();
      if (!columns || rowsEnded) throw damaged();
      await client.query(
        `INSERT INTO ${quoted(name)} (${columns}) OVERRIDING SYSTEM VALUE
         SELECT ${columns} FROM json_populate_recordset(NULL::${quoted(name)}, $1)`,
        [new TextDecoder().decode(bytes)],
      );
    } else if (kind === "blob") {
      await (rowsEnded ??= endRows());
      if ((await blobs.put(bytes)) !== name) throw damaged();
    }
  }
  await (rowsEnded ?? endRows());
}

/** A transaction that fails takes the list of loose objects with it, so the uploads are remembered here. */
function undoable(bucket: Bucket, undos: Undo[]): Bucket {
  return {
    ...bucket,
    put(key, bytes) {
      undos.push(() => bucket.delete(key));
      return bucket.put(key, bytes);
    },
  };
}
