import { codeOf, messageOf } from "@/server/base/errors";
import { isOutage } from "@/server/base/outage";
import type { Journal } from "@/server/journal/journal";
import { readRun } from "@/server/journal/read";
import { log } from "@/server/machine/log";
import { entryOf, type Entry } from "./entry";
import { fileEntries } from "./file-entries";

const BATCH = 50;
/** A search waits for one batch, so long journals make it a smaller one. */
const BATCH_MS = 100;

interface Queued {
  number: number;
  id: string;
  headSeq: number;
}

const QUEUED = `SELECT number::float8, run_id AS id, head_seq AS "headSeq" FROM receipt_intake`;

/** Files the newest receipts that wait, of one organisation or of all. False when more are waiting. */
export async function takeInReceipts(journal: Journal, organisationId?: string): Promise<boolean> {
  const { rows } = await journal.database.pool.query<Queued>(
    `${QUEUED} ${organisationId ? "WHERE organisation_id = $1" : ""} ORDER BY receipt_intake.number DESC LIMIT ${BATCH + 1}`,
    organisationId ? [organisationId] : [],
  );
  if (rows.length === 0) return true;
  const read: (Queued & { entry: Entry | null })[] = [];
  const until = performance.now() + BATCH_MS;
  for (const row of rows.slice(0, BATCH)) {
    read.push({ ...row, entry: await entryOrNone(journal, row) });
    if (performance.now() > until) break;
  }
  await file(journal, read);
  return read.length === rows.length;
}

/** One damaged journal must not hold up the others. */
function entryOrNone(journal: Journal, row: Queued): Promise<Entry | null> {
  return readRun(journal, row)
    .then(entryOf)
    .catch((error: unknown) => {
      // An error with a code is the database's, and says nothing of the journal.
      if (isOutage(error) || codeOf(error)) throw error;
      log.warn({ runId: row.id }, `Its receipt cannot be searched: ${messageOf(error)}`);
      return null;
    });
}

/** A run leaves the queue in the same transaction, unless it has moved on or someone else has filed it. */
async function file({ database }: Journal, read: (Queued & { entry: Entry | null })[]): Promise<void> {
  const client = await database.pool.connect();
  try {
    await client.query("BEGIN; SELECT pg_advisory_xact_lock(hashtext('receipt_terms'), 0)");
    const { rows } = await client.query<{ number: number }>(
      `DELETE FROM receipt_intake USING unnest($1::bigint[], $2::int[]) AS seen (number, head_seq)
       WHERE receipt_intake.number = seen.number AND receipt_intake.head_seq <= seen.head_seq RETURNING seen.number::float8`,
      [read.map(({ number }) => number), read.map(({ headSeq }) => headSeq)],
    );
    const claimed = new Set(rows.map(({ number }) => number));
    const mine = read.filter(({ number }) => claimed.has(number));
    await fileEntries(client, new Map(mine.map(({ number, entry }) => [number, entry])));
    await client.query("COMMIT");
    client.release();
  } catch (error) {
    // Ending the connection rolls back.
    client.release(true);
    throw error;
  }
}
