import type { ClientBase, Pool } from "pg";

/** Two numbers, so that it is never a process's own lock, which is one. */
const SWEEP_LOCK = "1650814049, 1";

/**
 * Gives `use` a connection that holds the installation's one lock on deleting blobs, so that it can do nothing once
 * the lock is lost. Undefined when a sweep or a backup holds it.
 */
export async function withSweepLock<Result>(
  pool: Pool,
  use: (client: ClientBase) => Promise<Result>,
): Promise<Result | undefined> {
  const client = await pool.connect();
  try {
    const { rows } = await client.query<{ taken: boolean }>(`SELECT pg_try_advisory_lock(${SWEEP_LOCK}) AS taken`);
    if (!rows[0]?.taken) return undefined;
    // Only a lost connection fails this, and that has freed the lock.
    return await use(client).finally(() => client.query(`SELECT pg_advisory_unlock(${SWEEP_LOCK})`).catch(() => {}));
  } finally {
    client.release();
  }
}

/** Waits for a sweep to end, and keeps the next one off until the connection closes. */
export async function holdOffSweeps(client: ClientBase): Promise<void> {
  await client.query(`SELECT pg_advisory_lock_shared(${SWEEP_LOCK})`);
}
