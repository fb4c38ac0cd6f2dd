import type { BlobStore } from "@/server/base/blobs";
import { sha256 } from "@/server/base/digest";
import { BelayError } from "@/server/base/errors";
import type { Database } from "@/server/database/connect";

/** Plain SQL, because Prisma would copy each blob through base64. */
export function postgresBlobs({ pool }: Database): BlobStore {
  return {
    async put(bytes: Uint8Array): Promise<string> {
      const digest = sha256(bytes);
      await pool.query("INSERT INTO blobs (digest, bytes) VALUES ($1, $2) ON CONFLICT DO NOTHING", [digest, bytes]);
      return digest;
    },

    async get(digest: string): Promise<Uint8Array> {
      const { rows } = await pool.query<{ bytes: Buffer }>("SELECT bytes FROM blobs WHERE digest = $1", [digest]);
      const bytes = rows[0]?.bytes;
      if (bytes && sha256(bytes) === digest) return bytes;
      throw new BelayError("setup", `The blob ${digest} is missing or damaged. Restore the database from a backup.`);
    },
  };
}
