/** Nobody holds the run, or its holder is frozen (the lease ran out) or dead (its advisory lock is free). */
export const LEASE_IS_FREE = `
  CASE WHEN lease_holder IS NULL OR lease_expires_at < now() THEN true
       ELSE pg_try_advisory_xact_lock_shared(lease_holder) END`;

/** For a query on `projects`: how many of its runs a live worker is working on. */
export const SLOTS_TAKEN = `
  (SELECT count(*)::int FROM runs
   WHERE project_id = projects.id AND lease_holder IS NOT NULL AND status <> 'finished' AND NOT ${LEASE_IS_FREE})`;

/** For a query on `runs`: it only has to take in news or to end, which no concurrency limit may hold up. */
export const NEEDS_NO_SLOT = `
  (runs.status = 'finished' OR runs.cancelled OR EXISTS (SELECT FROM signals WHERE signals.id = 'cancel-' || runs.id))`;
