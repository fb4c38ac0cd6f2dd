import type { BlobStore } from "@/server/base/blobs";
import { openDatabase, type Database } from "@/server/database/connect";
import type { Settings } from "@/server/machine/settings";
import { bucketOf } from "@/server/s3/bucket";
import { Appender } from "./appender";
import { openBlobs } from "./blobs";
import { Presence } from "./presence";

/** One process's handle on everything that is stored. */
export interface Journal {
  database: Database;
  blobs: BlobStore;
  presence: Presence;
  appender: Appender;
  close(): Promise<void>;
}

export async function openJournal(settings: Settings): Promise<Journal> {
  const bucket = bucketOf(settings);
  const database = await openDatabase(settings);
  try {
    const presence = await Presence.open(database.url);
    const appender = new Appender(database.pool);
    return {
      database,
      blobs: openBlobs(database.pool, bucket),
      presence,
      appender,
      close: () =>
        appender
          .close()
          .then(() => presence.close())
          .finally(() => database.close()),
    };
  } catch (error) {
    await database.close();
    throw error;
  }
}
