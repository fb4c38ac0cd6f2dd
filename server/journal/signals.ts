import { audit } from "@/server/database/audit";
import type { Prisma } from "@/server/database/generated/client";
import type { RunEvent } from "@/server/run/events";
import type { Journal } from "./journal";
import { CHANNELS } from "./presence";

export interface Signalling {
  tx: Prisma.TransactionClient;
  status: string;
  /** Leaves an event for the lease holder and wakes the run. False when a signal with this id is already waiting. */
  send(id: string, event: RunEvent): Promise<boolean>;
}

/** A transaction in which the run can neither move on nor be released, so that what `use` checks is still so when it sends. */
export function withSignals<Result>(
  { database }: Journal,
  runId: string,
  use: (signalling: Signalling) => Promise<Result>,
): Promise<Result> {
  return database.prisma.$transaction(async (tx) => {
    // The run's row first, as in an append and a release, so that neither can deadlock with this or miss the signal.
    const [run] = await tx.$queryRaw<
      { status: string }[]
    >`SELECT status FROM runs WHERE id = ${runId} FOR NO KEY UPDATE`;
    if (!run) throw new Error(`There is no run ${runId}.`);
    const send = async (id: string, event: RunEvent): Promise<boolean> => {
      const data = [{ id, runId, body: JSON.stringify(event) }];
      const { count } = await tx.signal.createMany({ data, skipDuplicates: true });
      await tx.$executeRaw`
        UPDATE runs
        SET due_at = date_trunc('milliseconds', now()), status = CASE WHEN status = 'waiting' THEN 'queued' ELSE status END
        WHERE id = ${runId}`;
      await tx.$executeRaw`SELECT pg_notify(${CHANNELS.due}, ${runId})`;
      if (count === 1) await audit(database, tx, { target: runId });
      return count === 1;
    };
    return use({ tx, status: run.status, send });
  });
}
