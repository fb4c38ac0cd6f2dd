import { randomBytes } from "node:crypto";
import { BelayError } from "@/server/base/errors";
import type { Database } from "@/server/database/connect";
import { counted, formatBytes } from "@/server/receipt/figures";
import type { Bucket } from "./bucket";

/** Says where the blobs are. With a bucket, it writes, reads and deletes an object, and throws what a run would meet. */
export async function examineBlobs({ pool }: Database, bucket: Bucket | undefined): Promise<string> {
  const { rows } = await pool.query<{ inTable: boolean; count: number; bytes: number; sample: string | null }>(
    `SELECT bytes IS NOT NULL AS "inTable", count(*)::int AS count, sum(size)::float8 AS bytes, min(object_key) AS sample
     FROM blobs GROUP BY 1`,
  );
  const [inTable, inBucket] = [true, false].map((wanted) => rows.find((row) => row.inTable === wanted));
  const amount = (row: typeof inTable): string =>
    `${counted(row?.count ?? 0, "blob")}, ${formatBytes(row?.bytes ?? 0)}`;
  if (!bucket) {
    if (!inBucket) return `in Postgres (${amount(inTable)})`;
    const fix = "Set BELAY_S3_* as for the rest of the installation.";
    throw new BelayError("setup", `An S3 store holds ${counted(inBucket.count, "blob")}, and none is set here. ${fix}`);
  }

  const [key, bytes] = [bucket.newKey("doctor"), randomBytes(32)];
  await bucket.put(key, bytes);
  const read = await bucket.get(key).finally(() => bucket.delete(key));
  if (!read?.equals(bytes)) {
    throw new BelayError("setup", `The bucket ${bucket.name} did not give back what was put. Check BELAY_S3_ENDPOINT.`);
  }
  if (inBucket?.sample && !(await bucket.get(inBucket.sample))) {
    const problem = `The bucket ${bucket.name} lacks ${inBucket.sample}, which the database names.`;
    throw new BelayError("setup", `${problem} Correct BELAY_S3_BUCKET, or copy the old bucket's objects into it.`);
  }
  return `in the S3 bucket ${bucket.name} (${amount(inBucket)})${inTable ? ` and in Postgres (${amount(inTable)})` : ""}`;
}
