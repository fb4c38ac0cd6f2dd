import type { ClientBase } from "pg";
import { codeOf } from "@/server/base/errors";
import { audit, type Subject } from "@/server/database/audit";
import { outlastOutage } from "@/server/database/outlast";
import type { RunState } from "@/server/run/state";
import { append, type Batch } from "./append";
import type { Journal } from "./journal";

/** More to write in the transaction of an audited commit. If it rejects, nothing is stored. */
export type Alongside = (client: ClientBase) => Promise<void>;

const UNIQUE_VIOLATION = "23505";

/** Appends a batch exactly once, through an outage too. False when the lease is no longer ours. */
export function appendOnce(
  journal: Journal,
  epoch: number,
  run: RunState,
  batch: Batch,
  subject?: Subject,
  alongside?: Alongside,
): Promise<boolean> {
  const write = (): Promise<boolean> =>
    subject
      ? appendAudited(journal, epoch, run, batch, subject, alongside)
      : journal.appender.append(epoch, run, batch);
  return outlastOutage(() =>
    write().catch(async (error: unknown) => {
      // An earlier try may have been committed, and only its answer lost. The last hash covers the whole batch.
      if (codeOf(error) === UNIQUE_VIOLATION && (await isStored(journal, run))) return true;
      throw error;
    }),
  );
}

async function appendAudited(
  { database }: Journal,
  epoch: number,
  run: RunState,
  batch: Batch,
  subject: Subject,
  alongside: Alongside | undefined,
): Promise<boolean> {
  const client = await database.pool.connect();
  try {
    await client.query("BEGIN");
    const isOurs = await append(client, epoch, run, batch);
    if (isOurs) await audit(database, client, subject);
    if (isOurs) await alongside?.(client);
    await client.query("COMMIT");
    client.release();
    return isOurs;
  } catch (error) {
    // Closing the connection rolls back.
    client.release(true);
    throw error;
  }
}

async function isStored({ database }: Journal, { runId, head }: RunState): Promise<boolean> {
  const text = "SELECT FROM events WHERE run_id = $1 AND seq = $2 AND hash = $3";
  return (await database.pool.query(text, [runId, head.seq, head.hash])).rowCount === 1;
}
