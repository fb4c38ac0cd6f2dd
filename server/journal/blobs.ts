import type { Pool } from "pg";
import type { BlobStore } from "@/server/base/blobs";
import { sha256 } from "@/server/base/digest";
import { BelayError } from "@/server/base/errors";
import type { Bucket } from "@/server/s3/bucket";

// Plain SQL, because Prisma would copy each blob through base64.
// Every put moves `put_at`, and a sweep deletes a row only while that is old, so a put that races with one wins.

type Sql = Pick<Pool, "query">;

/** The `blobs` table is the index of every blob. New ones go to `bucket` if there is one, else into the table. */
export function openBlobs(sql: Sql, bucket: Bucket | undefined): BlobStore {
  return {
    async put(bytes: Uint8Array): Promise<string> {
      const digest = sha256(bytes);
      await (bucket ? putInBucket(sql, bucket, digest, bytes) : putInTable(sql, digest, bytes));
      return digest;
    },

    async get(digest: string): Promise<Uint8Array> {
      // With no column named, a backup can also read a database that has not been migrated yet.
      const { rows } = await sql.query<{ bytes: Buffer | null; object_key: string | null }>(
        "SELECT * FROM blobs WHERE digest = $1",
        [digest],
      );
      const [row] = rows;
      if (row?.bytes && sha256(row.bytes) === digest) return row.bytes;
      if (row?.object_key) return getFromBucket(bucket, digest, row.object_key);
      throw new BelayError("setup", `The blob ${digest} is missing or damaged. Restore the database from a backup.`);
    },
  };
}

async function putInTable(sql: Sql, digest: string, bytes: Uint8Array): Promise<void> {
  await sql.query(
    `INSERT INTO blobs (digest, size, bytes) VALUES ($1, $2, $3)
     ON CONFLICT (digest) DO UPDATE SET put_at = now(), bytes = coalesce(blobs.bytes, excluded.bytes)`,
    [digest, bytes.length, bytes],
  );
}

/** The object is listed as loose before it is sent, so that a sweep finds it if this process dies. */
async function putInBucket(sql: Sql, bucket: Bucket, digest: string, bytes: Uint8Array): Promise<void> {
  const key = bucket.newKey(digest);
  const announced = await sql.query(
    `WITH known AS (UPDATE blobs SET put_at = now() WHERE digest = $1 RETURNING digest)
     INSERT INTO loose_objects (key, delete_at) SELECT $2, now() + interval '1 day' WHERE NOT EXISTS (SELECT FROM known)`,
    [digest, key],
  );
  if (announced.rowCount === 0) return;
  await bucket.put(key, bytes);
  // Of two uploads at once, the first is indexed and the second stays loose.
  const indexed = await sql.query(
    `WITH indexed AS (
       INSERT INTO blobs (digest, size, object_key)
       SELECT $1, $3, key FROM loose_objects WHERE key = $2 AND delete_at > now() + interval '1 hour'
       ON CONFLICT (digest) DO UPDATE SET put_at = now() RETURNING object_key
     ), claimed AS (DELETE FROM loose_objects USING indexed WHERE key = $2 AND object_key = $2)
     SELECT FROM indexed`,
    [digest, key, bytes.length],
  );
  // This process was frozen for so long that a sweep may have taken the object.
  if (indexed.rowCount === 0) await putInBucket(sql, bucket, digest, bytes);
}

async function getFromBucket(bucket: Bucket | undefined, digest: string, key: string): Promise<Buffer> {
  if (!bucket) {
    const fix = "Give it the same BELAY_S3_* settings as the rest of the installation.";
    throw new BelayError("setup", `The blob ${digest} is in an S3 store, and this process has none. ${fix}`);
  }
  const bytes = await bucket.get(key);
  if (bytes && sha256(bytes) === digest) return bytes;
  const problem = `The object ${key} is ${bytes ? "damaged in" : "missing from"} the bucket ${bucket.name}.`;
  throw new BelayError("setup", `${problem} Check BELAY_S3_BUCKET, or restore from a backup.`);
}
