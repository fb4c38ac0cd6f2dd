import type { BlobStore } from "@/server/base/blobs";
import { openDatabase, type Database } from "@/server/database/connect";
import { outlastOutage } from "@/server/database/outlast";
import { leaseMsOf } from "@/server/machine/lease-length";
import type { Settings } from "@/server/machine/settings";
import type { JournalEvent } from "@/server/run/events";
import type { RunState } from "@/server/run/state";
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
  leaseMs: number;
  /** Told of the events that a lease has committed, with the state after them. It must not throw. */
  onCommitted?(run: RunState, events: JournalEvent[]): void;
  close(): Promise<void>;
}

export async function openJournal(settings: Settings): Promise<Journal> {
  const bucket = bucketOf(settings);
  const database = await openDatabase(settings);
  try {
    const presence = await Presence.open(database);
    const appender = new Appender(database.pool);
    return {
      database,
      blobs: openBlobs(database.pool, bucket),
      presence,
      appender,
      leaseMs: leaseMsOf(settings),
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

/** The same journal for a worker, whose step should wait for the database rather than lose its work. */
export function patientJournal(journal: Journal): Journal {
  const { blobs } = journal;
  const put = (bytes: Uint8Array): Promise<string> => outlastOutage(() => blobs.put(bytes));
  return { ...journal, blobs: { ...blobs, put, get: (digest) => outlastOutage(() => blobs.get(digest)) } };
}
